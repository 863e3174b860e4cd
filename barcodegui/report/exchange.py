"""Darwin Core, SPART and FASTA: what other programs and databases take."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from barcodegui.core.calls import Call
from barcodegui.core.specimens import Reference
from barcodegui.core.table import Table
from barcodegui.core.taxon import Taxon
from barcodegui.io.fasta import fasta_text
from barcodegui.io.names import parse_name
from barcodegui.methods.registry import method_class
from barcodegui.project.decisions import Action
from barcodegui.project.model import Project
from barcodegui.report.project_tables import PROGRAM, latest_run, status_of

if TYPE_CHECKING:
    from barcodegui.analysis.candidates import Candidates

HIGHER_RANKS = ("kingdom", "phylum", "class", "order", "family")
DARWIN_CORE_TERMS = (
    "occurrenceID", "catalogNumber", "verbatimIdentification", "scientificName", "identificationQualifier", "taxonRank",
    *HIGHER_RANKS, "genus", "specificEpithet", "infraspecificEpithet", "identifiedBy", "dateIdentified",
    "identificationVerificationStatus", "identificationRemarks", "identificationReferences", "previousIdentifications",
)  # fmt: skip


def darwin_core_table(project: Project) -> Table:
    """One identification per sample. `scientificName` holds only what is certain, and never a qualifier."""
    run, samples = latest_run(project), project.samples
    method = method_class(run.method)
    lineages = _lineages(project.reference.taxa if project.reference else ())
    rows = []
    for call in run.calls:
        decision, name = project.decision(call.query), project.final_name(call).name
        meta = samples.meta[samples.positions[call.query]] if samples and call.query in samples.positions else {}
        terms = _name_terms(name, lineages) | {
            "occurrenceID": call.query,
            "catalogNumber": meta.get("voucher", ""),
            "verbatimIdentification": name,
            "identifiedBy": decision.determiner if decision.decided else f"{PROGRAM} {run.version}",
            "dateIdentified": decision.date if decision.decided else run.created[:10],
            "identificationVerificationStatus": status_of(project, call) if decision.decided else "unverified",
            "identificationRemarks": f"{decision.note} | {_remarks(call, method.title)}".removeprefix(" | "),
            "identificationReferences": "" if decision.action is Action.RENAMED else method.citation,
            "previousIdentifications": call.field_name,
        }
        rows.append(tuple(terms.get(term, "") for term in DARWIN_CORE_TERMS))
    return Table("Darwin Core identifications", DARWIN_CORE_TERMS, rows)


def _remarks(call: Call, method: str) -> str:
    chance = f", {call.species} with probability {call.probability:.3f}" if call.species and call.probability else ""
    return f"DNA barcode ({method}): {call.verdict}{chance}. {call.reason}"


def _lineages(taxa: Iterable[Taxon]) -> dict[str, dict[str, str]]:
    """The ranks above each genus and higher taxon, as far as the library agrees on them."""
    known: dict[str, dict[str, str]] = {}
    for genus, lineage in {(taxon.genus, taxon.lineage) for taxon in taxa if taxon.lineage}:
        for name, above in [(genus, lineage), *((lineage[n][1], lineage[: n + 1]) for n in range(len(lineage)))]:
            ranks = known.setdefault(name, {})
            ranks |= {rank: value if ranks.get(rank, value) == value else "" for rank, value in above}
    known.pop("", None)
    return known


def _name_terms(name: str, lineages: dict[str, dict[str, str]]) -> dict[str, str]:
    choices = [parse_name(part) for part in name.split(" / ")]
    taxon = choices[0]
    above = [dict(each.lineage) | lineages.get(each.genus or each.label.partition(" ")[0], {}) for each in choices]
    higher = {rank: value for rank, value in above[0].items() if value and all(a.get(rank) == value for a in above)}
    terms = {rank: higher[rank] for rank in HIGHER_RANKS if rank in higher}
    if not taxon.genus or any(each.genus != taxon.genus for each in choices):
        lowest = next((rank for rank, value in higher.items() if value == taxon.genus + name.partition(" ")[0]), None)
        lowest = lowest or next(reversed(terms), None)
        return terms | {"scientificName": higher[lowest], "taxonRank": lowest} if lowest else terms
    terms["genus"] = taxon.genus
    if len(choices) > 1 or taxon.provisional or not taxon.species:
        qualifier = " / ".join(each.label.partition(" ")[2] for each in choices)
        return terms | {"scientificName": taxon.genus, "taxonRank": "genus", "identificationQualifier": qualifier}
    terms["specificEpithet"] = taxon.species.partition(" ")[2]
    if doubt := re.search(r" ((?:cf|aff|nr)\. .*)", name):  # of the subspecies, as the species is not provisional
        return terms | {"scientificName": taxon.species, "taxonRank": "species", "identificationQualifier": doubt[1]}
    below = taxon.subspecies.removeprefix(taxon.species).strip()
    rank = "subspecies" if below else "species"
    return terms | {"scientificName": str(taxon), "taxonRank": rank, "infraspecificEpithet": below}


def spart_text(project: Project, candidates: "Candidates") -> str:
    """The matricial form (Miralles et al. 2022), with "?" for samples that a partition leaves out.

    The first partition is the candidate species. If the user has renamed samples, a second holds their names.
    """
    run = latest_run(project)
    renamed = {sample: made.name for sample, made in project.decisions.items() if made.action is Action.RENAMED}
    numbers = {name: number for number, name in enumerate(sorted(set(renamed.values())), 1)}
    partitions = {
        "candidate_species": candidates.number_of,
        "named_by_user": {s: numbers[n] for s, n in renamed.items()},
    }
    partitions = {title: subsets for title, subsets in partitions.items() if subsets}
    listed = [call.query for call in run.calls if any(call.query in subsets for subsets in partitions.values())]
    labels = dict(zip(listed, _spart_labels(listed), strict=True))
    decided = [sample for sample in listed if project.decision(sample).decided]
    comments = [
        f"{PROGRAM} {run.version}. {candidates.note}",
        *(f"named_by_user {number} is {name}" for name, number in numbers.items()),
        *(f"{labels[sample]} was {project.decision(sample).action} by user" for sample in decided),
        *(f"{label} stands for {sample}" for sample, label in labels.items() if label != sample),
    ]
    lines = [
        "begin spart;",
        f"Project_name = {PROGRAM}_candidate_species;",
        f"Date = {run.created};",
        f"N_spartitions = {len(partitions)} : {' / '.join(partitions)};",
        f"N_individuals = {' / '.join(str(len(subsets)) for subsets in partitions.values())};",
        f"N_subsets = {' / '.join(str(len(set(subsets.values()))) for subsets in partitions.values())};",
        *("[" + re.sub(r"[][;=\s]", " ", _ascii(comment)) + "]" for comment in comments),
        "Individual_assignment =",
        *(f"{labels[s]} : {' / '.join(str(subsets.get(s, '?')) for subsets in partitions.values())}" for s in listed),
    ]
    return "\n".join(lines) + ";\nend;\n"


def _ascii(text: str) -> str:
    return unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()


def _spart_labels(ids: list[str]) -> Iterator[str]:
    """SPART allows only letters, digits and underscores. Ids that need no change keep theirs."""
    taken = set(ids)
    for sample in ids:
        base = label = re.sub(r"\W", "_", _ascii(sample)) or "sample"
        repeat = 1
        while label != sample and label in taken:
            repeat += 1
            label = f"{base}_{repeat}"
        taken.add(label)
        yield label


def samples_fasta(project: Project) -> str:
    """`>id|name|status`, with the sequences as they were read or edited."""
    calls = {call.query: call for call in latest_run(project).calls}
    several = len({record.locus for record in project.records}) > 1
    entries = []
    for record in project.records:
        call = calls.get(record.id)
        name, status = (project.final_name(call).name, status_of(project, call)) if call else ("", "not assigned")
        fields = [record.id, name, *([record.locus] if several else []), status]
        entries.append(("|".join(fields), record.sequence.replace("-", "")))
    return fasta_text(entry for entry in entries if entry[1])


def library_fasta(reference: Reference) -> str:
    """`>id|name`, and the locus if there are several. An aligned locus keeps its columns."""
    entries = []
    for locus in reference.loci:
        for row, owner in enumerate(locus.owners.tolist()):
            fields = [reference.ids[owner], str(reference.taxa[owner]), *([locus.name] * (len(reference.loci) > 1))]
            sequence = locus.alignment.sequence(row)
            entries.append(("|".join(fields), sequence if locus.aligned else sequence.strip("-")))
    return fasta_text(entries)


def library_table(project: Project, reference: Reference) -> Table:
    """The curated library with all that is known of each record, in a form that can be opened again."""
    ranks = tuple(dict.fromkeys(rank for taxon in reference.taxa for rank, _ in taxon.lineage))
    keys = tuple(dict.fromkeys(key for meta in reference.meta for key in meta if key != "curation"))
    rows = []
    for locus in reference.loci:
        for row, owner in enumerate(locus.owners.tolist()):
            specimen, taxon, sequence = reference.ids[owner], reference.taxa[owner], locus.alignment.sequence(row)
            rows.append((
                specimen, str(taxon), *map(dict(taxon.lineage).get, ranks), *map(reference.meta[owner].get, keys),
                "renamed by user" if specimen in project.curation else "", locus.name, sequence.replace("-", ""),
            ))  # fmt: skip
    return Table("Library", ("id", "species", *ranks, *keys, "curation", "locus", "sequence"), rows)
