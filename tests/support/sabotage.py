"""Making a program wrong, as a driver that miscompiles would."""


def split_entry(cache, source):
    """An entry is a line with a checksum, a key that ends with the source, and the binary."""
    source = source.encode() + b"\n"
    (path,) = (path for path in cache.iterdir() if source in path.read_bytes())
    checksum, rest = path.read_bytes().split(b"\n", 1)
    start, binary = rest.split(source, 1)
    return path, checksum + b"\n", start + source, binary


def plant_binary(cache, *, of, into):
    """Gives the cached program of one source the binary of another."""
    _, checksum, _, binary = split_entry(cache, of)
    path, _, key, _ = split_entry(cache, into)
    path.write_bytes(checksum + key + binary)
