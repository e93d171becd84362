"""What a game looks like to one viewer, and its picture in SVG."""
