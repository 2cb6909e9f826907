"""One module per command: it parses nothing, calls down the layers and prints."""
