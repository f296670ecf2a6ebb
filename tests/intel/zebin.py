"""Wraps raw Gen code in a zebin, with none of Seawall's help."""

import json
import struct

PRODUCTS = {"ivb": 14, "hsw": 15, "tgllp": 29}
PROGBITS, STRTAB, NOTE, ZE_INFO = 1, 3, 7, 0xFF000011


def wrap(target: str, codes: dict[str, bytes], metadata: object) -> bytes:
    """`metadata` is .ze_info: its text, or what to write as JSON, which is YAML too."""
    text = metadata if isinstance(metadata, str) else json.dumps(metadata)
    note = struct.pack("<III8sI", 8, 4, 1, b"IntelGT", PRODUCTS[target])
    sections = [(f".text.{name}", PROGBITS, code) for name, code in codes.items()]
    sections += [(".ze_info", ZE_INFO, text.encode()), (".note.intelgt.compat", NOTE, note)]
    names = "".join(f"\0{name}" for name, _, _ in sections) + "\0.strtab\0"
    sections.append((".strtab", STRTAB, names.encode()))
    contents, table = b"", bytes(64)
    for name, kind, data in sections:
        table += struct.pack("<II16xQQ24x", names.index(f"{name}\0"), kind, 64 + len(contents), len(data))
        contents += data
    header = b"\x7fELF\2\1\1" + struct.pack(
        "<9xHHI16xQ4xH4xHHH", 1, 205, 1, 64 + len(contents), 64, 64, len(sections) + 1, len(sections)
    )
    return header + contents + table
