"""A package, so that the browser closes after these tests: Playwright holds the event loop while it is open."""
