"""Bytes to typed values. Nothing here touches a file, git or the network."""
