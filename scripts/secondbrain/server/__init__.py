"""Offer the commands over MCP and HTTP."""
