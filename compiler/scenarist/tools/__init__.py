"""An author's tools: the formatter, editors, the test runner and playtesting."""
