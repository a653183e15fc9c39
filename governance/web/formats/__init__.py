"""Django's format files: English words, with each region's dates and numbers."""
