"""The browser table: a server that sends each seat its own view, and the page that shows it."""
