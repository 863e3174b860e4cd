"""A simulated BOLD release of five million rows, as .tar.gz, filtered to 100,000 by taxon, marker and country."""

import gzip
import sys
import tarfile

import numpy as np

from tests.benchmarks.measure import Row, main

ROWS, KEPT, SPECIES = 5_000_000, 100_000, 200_000
SECONDS, MEGABYTES = 300, 2000
BLOCK = 10_000
HEADINGS = [
    *("processid", "sampleid", "kingdom", "phylum", "class", "order", "family", "genus", "species", "identification"),
    *("country/ocean", "marker_code", "coord", "bold_recordset_code_arr", "nuc"),
    *(f"field_{number}" for number in range(61)),  # BOLD's table has 76 columns
]
OTHER_CELLS = "\t".join(["None", "None", "Some Collection", "12345"] * 15 + ["None"])
SPELL = str.maketrans("0123456789", "abcdefghik")


def blocks(rows, sequences=()):
    """Species come in random order. One row in 5 is of the order, 1 in 2 of the marker and 1 in 5 of the country."""
    rng = np.random.default_rng(1)
    unrelated = np.frombuffer(b"ACGT", np.uint8)[rng.integers(4, size=(5000, 658))]
    sequences = sequences or [bytes(row).decode() for row in unrelated]
    orders = ("Lepidoptera", "Diptera", "Coleoptera", "Hymenoptera", "Hemiptera")
    countries = ("Canada", "Costa Rica", "Germany", "Kenya", "Australia")
    taxa = []
    for number in range(SPECIES):
        family, genus = f"Fam{number % 500}idae".translate(SPELL), f"Gen{number % 40_000}us".translate(SPELL)
        species = f"{genus} s{number // 40_000}ensis".translate(SPELL)
        taxa.append(f"Animalia\tArthropoda\tInsecta\t{orders[number % 5]}\t{family}\t{genus}\t{species}\t{species}")
    yield "\t".join(HEADINGS).encode() + b"\n"
    for start in range(0, rows, BLOCK):
        picks = rng.integers(SPECIES // 5, size=BLOCK).tolist()
        yield "".join(
            f"SIM{row}-26\tS{row}\t{taxa[5 * pick + row % 5]}\t{countries[row // 5 % 5]}\t"
            f"{('COI-5P', '28S')[row // 25 % 2]}\t[45.5, -80.25]\t['SIM']\t"
            f"{sequences[row % len(sequences)]}\t{OTHER_CELLS}\n"
            for row, pick in zip(range(start, min(rows, start + BLOCK)), picks, strict=False)
        ).encode()


def write_release(path, rows, sequences=()):
    """The table is never on disk unpacked. Its size, which tar needs first, comes from making it twice."""
    member = tarfile.TarInfo("BOLD_Public.tsv")
    member.size = sum(map(len, blocks(rows, sequences)))
    with gzip.open(path, "wb", compresslevel=1) as out:
        out.write(member.tobuf())
        for block in blocks(rows, sequences):
            out.write(block)
        out.write(bytes(-member.size % tarfile.BLOCKSIZE + 2 * tarfile.BLOCKSIZE))
    return member.size


def rows(bench):
    size = write_release(bench.folder / "release.tar.gz", ROWS)
    options = ("--taxon", "Lepidoptera", "--marker", "COI", "--country", "Canada", "-o", "library.tsv")
    usage = bench.run(sys.executable, "-m", "barcodegui", "filter", "release.tar.gz", *options)
    with (bench.folder / "library.tsv").open() as library:
        assert sum(1 for _ in library) == 1 + KEPT
    yield Row(f"Filter {ROWS:,} rows ({size / 1e9:.1f} GB) to {KEPT:,}", usage, required=SECONDS, megabytes=MEGABYTES)


if __name__ == "__main__":
    main({"release": rows}, __doc__)
