"""A lab's simulated season, and the same work on it through the shell, Python and the window."""

import json
import time
from itertools import pairwise
from pathlib import Path

from tests.benchmarks.million import SITES, write_library
from tests.benchmarks.release import write_release
from tests.benchmarks.window import Pulse

# At the usual size. A third of the species are missing from the library.
SPECIES, SEQUENCES, PLATES, RELEASE_ROWS, CORRECTIONS = 600, 3000, 50, 20_000, 20
FEW = 500  # chimeras, and tips of the tree
WELLS = [f"{row}{column:02}" for column in range(1, 13) for row in "ABCDEFGH"]
DETAILS = {
    "title": "A season",
    "contact": "A. Smith",
    "email": "smith@example.org",
    "licence": "CC0",
    "institution": "A museum",
    "genetic_code": "invertebrate",
}
_DETAILS = " ".join(f"--submission '{key}={value}'" for key, value in DETAILS.items())
_REPORT = "report season.barcodegui"
SHELL = {
    "Filter a release": "filter release.tar.gz --taxon Lepidoptera --marker COI -o filtered.tsv",
    "Make a library file": "library shell.barcodelib --add older.tsv",
    "Add a download": "library shell.barcodelib --add newer.tsv",
    "Correct it and save": "library shell.barcodelib --exclude {excluded}",
    "Assign chimeras": "assign -r shell.barcodelib -q chimeras.fasta -o chimeras.tsv",
    "Assign plates with a sheet": "assign -r shell.barcodelib -q plates --sheet sheet.csv -o season.barcodegui",
    "Cluster without a library": "cluster plates -o clusters.tsv",
    "Survey workbook": "survey season.barcodegui -o survey.xlsx",
    "A tree, drawn": "tree few.fasta -o tree.svg",
    "PDF report": f"{_REPORT} -o report.pdf",
    "Word report": f"{_REPORT} -o report.docx",
    "Web page report": f"{_REPORT} -o report.html",
    "Three submissions": f"{_REPORT} -o out.genbank.zip -o out.bold.zip -o out.dwca.zip {_DETAILS}",
}
SUBMISSIONS = ("out.genbank.zip", "out.bold.zip", "out.dwca.zip")


def write_season(folder, scale):
    """The second plate is turned, and the blank of the first holds a sequence."""
    (folder / "plates").mkdir(parents=True)
    write_library(folder, SPECIES * scale, SEQUENCES * scale, len(WELLS) * PLATES * scale, seed=scale)
    library, samples = (_entries(folder / name) for name in ("library.fasta", "plate.fasta"))
    write_release(folder / "release.tar.gz", RELEASE_ROWS * scale, [bases for _, _, bases in library])
    (folder / "few.fasta").write_text("".join(f">{id}|{name}\n{bases}\n" for id, name, bases in samples[: FEW * scale]))
    missing = set(sorted({name for _, name, _ in library})[::3])
    rows = [
        f"{id}\tArthropoda\tDiptera\tF{name[1:3]}idae\t{name}\tCOI-5P\t{bases}\n"
        for id, name, bases in library
        if name not in missing
    ]
    head = "processid\tphylum\torder\tfamily\tspecies\tmarker_code\tnuc\n"
    (folder / "older.tsv").write_text(head + "".join(row for number, row in enumerate(rows) if number % 10))
    (folder / "newer.tsv").write_text(head + "".join(rows))
    (folder / "excluded.txt").write_text(" ".join(row.partition("\t")[0] for row in rows[: CORRECTIONS * scale]))
    sheet = ["Sample ID,Plate,Well,Sample type,Field ID,Site,Country,Collection date\n"]
    for plate in range(PLATES * scale):
        held = samples[plate * len(WELLS) :][: len(WELLS)]
        for index, (well, (_, name, _)) in enumerate(zip(WELLS, held, strict=True)):
            kind = "negative control," if well == WELLS[-1] else f"specimen,{name}"
            where = f"Trap {(plate + index) % (4 * scale)},Finland,2026-0{5 + index % 4}-15"
            sheet.append(f"MT{plate}-{index},plate{plate},{well},{kind},{where}\n")
        reads = zip(WELLS[::-1] if plate == 1 else WELLS, held[: -1 if plate else None], strict=False)
        (folder / f"plates/plate{plate}.fasta").write_text("".join(f">{well}\n{one[2]}\n" for well, one in reads))
    (folder / "sheet.csv").write_text("".join(sheet))
    whole = [bases for _, _, bases in samples if len(bases) == SITES]
    halves = (one[:330] + other[330:] for one, other in pairwise(whole[: FEW * scale + 1]))
    (folder / "chimeras.fasta").write_text("".join(f">C{number}\n{bases}\n" for number, bases in enumerate(halves)))


def _entries(path):
    lines = path.read_text().splitlines()
    return [(*title[1:].split("|"), bases) for title, bases in zip(lines[::2], lines[1::2], strict=True)]


def in_python(threads, cpu_time):
    """Prints the seconds of each step, in one process."""
    import barcodegui

    job, lab, kept = barcodegui.Job(threads=threads), barcodegui.LibraryFile("python.barcodelib"), {}
    steps = (
        lambda: barcodegui.filter_release("release.tar.gz", "kept.tsv", taxa="Lepidoptera", markers="COI", job=job),
        lambda: lab.apply(lab.preview("older.tsv", job=job), job=job),
        lambda: lab.apply(lab.preview("newer.tsv", job=job), job=job),
        lambda: lab.curate(exclude=Path("excluded.txt").read_text().split(), job=job),
        lambda: barcodegui.assign(lab.path, "chimeras.fasta", job=job),
        lambda: kept.update(result=barcodegui.assign(lab.path, "plates", sheet="sheet.csv", job=job)),
        lambda: barcodegui.cluster("plates", job=job),
        lambda: kept["result"].save("python.survey.xlsx", job),
        lambda: barcodegui.tree("few.fasta", job=job).save("tree.svg"),
        *(lambda name=name: kept["result"].save(name, job) for name in ("report.pdf", "report.docx", "report.html")),
        lambda: [kept["result"].with_submission(**DETAILS).save(name, job) for name in SUBMISSIONS],
    )
    clock, seconds = time.process_time if cpu_time else time.perf_counter, {}
    for title, step in zip(SHELL, steps, strict=True):
        start = clock()
        step()
        seconds[title] = clock() - start
    print(json.dumps({"seconds": seconds}))


def in_window(_threads, cpu_time):
    """Prints the seconds of each step, and the window's longest pause in it."""
    from dataclasses import replace

    from PySide6.QtWidgets import QApplication, QLineEdit

    from barcodegui.gui.library.curation import exclude
    from barcodegui.gui.window.appearance import follow_preference
    from barcodegui.project.model import Project
    from tests.gui.driver import Driver, choosing, pump, wait

    _application = QApplication([])
    follow_preference()
    user, folder, seconds = Driver(), Path.cwd(), {}
    clock = time.process_time if cpu_time else time.perf_counter
    pulse = Pulse(time.thread_time if cpu_time else time.perf_counter)

    def do(*steps, answer=()):
        """Each step is the path of a menu's command or the caption of a button. `answer` is for file dialogs."""
        for step in steps:
            with choosing(*(folder / name for name in answer)):
                if isinstance(step, tuple):
                    user.menu(*step)
                else:
                    user.click_button(step)
            user.settle()

    def filter_release():
        do(("File", "Get a Library…"))
        user.dialog.tabs.setCurrentIndex(2)
        user.dialog.kept_taxa.findChild(QLineEdit).setText("Lepidoptera")
        do("Choose…", answer=["release.tar.gz"])
        do("Filter", answer=["filtered.barcodelib"])

    def update(command, file):
        menu = user.screen("library").keeping.more.menu()
        with choosing(folder / file):
            next(one for one in menu.actions() if command in one.text()).trigger()
        user.settle()

    def make_library():
        user.open_library(folder / "older.tsv")
        update("Save as", "window.barcodelib")

    def add_download():
        update("Download", "newer.tsv")
        do("Compare with the Library", "Update the Library")

    def correct():
        exclude(user.session, Path("excluded.txt").read_text().split())
        user.settle()
        do("Save Library…", "Save")

    def assign_chimeras():
        user.screen("identify")
        user.add_samples(folder / "chimeras.fasta")
        user.assign()
        user.adopt(Project(user.project.library))

    def assign_plates():
        user.add_samples(folder / "plates")
        do(("File", "Attach a Sample Sheet…"), "Attach", answer=["sheet.csv"])
        user.assign()

    def mend_plate():
        do("Show the Plate", "Turn the Plate", "Evidence")

    def cluster_alone():
        season = user.project
        user.adopt(Project())
        user.add_samples(folder / "plates")
        user.adopt(replace(season, submission=DETAILS))

    def name_clusters():
        do(("Review", "Interim Names…"))
        user.dialog.scope.setCurrentIndex(user.dialog.scope.count() - 1)
        user.dialog.prefix.setText("MT")
        do("Name")

    def survey():
        screen = user.screen("survey")
        for page in range(4):
            screen.tabs.setCurrentIndex(page)
            pump()
        user.export("Survey tables in Excel", folder / "window.survey.xlsx")

    def tree():
        user.screen("trees")
        do("New Tree…")
        user.dialog.species.none.click()
        keys = user.project.sample_ids
        user.dialog.samples.offer(dict(zip(keys, keys, strict=True)), keys[: len(keys) * FEW // (PLATES * len(WELLS))])
        user.dialog.samples.changed.emit()
        user.dialog.nearest.setChecked(False)
        do("Build", "Export Figure…")
        do("Save…", answer=["window-tree"])

    def report(form):
        do(("File", "Export", "Report with Preview…"))
        user.dialog.format.setCurrentIndex(form)
        user.dialog.format.activated.emit(form)
        user.settle()
        do("Save…", answer=["window-report"])

    def submit():
        for target in range(3):
            do(("File", "Export", "Submission to GenBank, BOLD or GBIF…"))
            user.dialog.target.setCurrentIndex(target)
            user.settle()
            do("Save…", answer=["window"])

    work = (filter_release, make_library, add_download, correct, assign_chimeras, assign_plates, cluster_alone, survey)
    work += (tree, *(lambda form=form: report(form) for form in range(3)), submit)
    steps = list(zip(SHELL, work, strict=True))
    steps[6:6] = [("Mend a turned plate", mend_plate), ("Give interim names", name_clusters)]
    user.window.begin()
    user.settle()
    pump(1000)
    for title, step in steps:
        user.settle()
        wait(lambda: user.window.recovery.settled)
        start = clock()
        pulse.during(title, step)
        seconds[title] = clock() - start
    print(json.dumps({"seconds": seconds, "pauses": pulse.longest}))
    user.quit()
