"""A circuit as binary decision diagrams: images, variable orders, periods and powers."""
