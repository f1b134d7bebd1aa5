"""Add, change, link and show notes. The operations return data or a plan, and never print or write."""
