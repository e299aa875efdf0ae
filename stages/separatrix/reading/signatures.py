"""Formats that cannot be read, told by their first bytes so that they can be named."""

import re

from separatrix.core.errors import InputError

SUPPORTED = "delimited text, a spreadsheet, Parquet, ARFF, LIBSVM, JSON Lines or Stata"
UNSUPPORTED = {
    "PDF": rb"%PDF-",
    "SQLite": rb"SQLite format 3\x00",
    "SPSS": rb"\$FL[23]",
    "SAS": rb"\x00{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}",
    "R data": rb"RD[XA][23]\n|X\n\x00\x00\x00",
    "MATLAB": rb"MATLAB \d\.\d MAT-file",
    "HDF5": rb"\x89HDF",
    "NumPy": rb"\x93NUMPY",
    "Python pickle": rb"\x80[\x02-\x05]",
    "Feather or Arrow": rb"ARROW1|FEA1",
    "Avro": rb"Obj\x01",
    "ORC": rb"ORC[\x00-\x08\x0a-\x12]",
    "Access": rb"\x00\x01\x00\x00Standard (Jet|ACE)",
    "7z": rb"7z\xbc\xaf",
    "RAR": rb"Rar!\x1a",
    "tar": rb"(?s).{257}ustar",
    "image": rb"\x89PNG|\xff\xd8\xff|GIF8[79]a",
    "HTML or XML": rb"(?i)(\xef\xbb\xbf)?\s*<(\?xml|!doctype|html|table)\b",
    "Git LFS pointer": rb"version https://git-lfs",
}


def refuse_unsupported(start: bytes) -> None:
    for name, signature in UNSUPPORTED.items():
        if re.match(signature, start):
            raise InputError(f"{name} files are not supported. Give {SUPPORTED}.")
