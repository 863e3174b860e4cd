"""What is done in the background while the user looks at the start page."""

from importlib import import_module

from barcodegui.core.job import Job
from barcodegui.methods.registry import METHOD_NAMES, method_class

MODULES = (
    "project.running", "project.file", "project.editing", "analysis.evidence", "analysis.distributions",
    "analysis.folding", "analysis.audit", "analysis.compare", "io.newick", "report.project_tables",
)  # fmt: skip


def load_modules(job: Job) -> None:
    """Only what makes no Qt object on import may be loaded off the GUI thread."""
    for name in MODULES:
        job.check()
        import_module(f"barcodegui.{name}")
    for name in METHOD_NAMES:
        method_class(name)


def load_kernels(job: Job) -> None:
    """The example takes the same steps as any library, so running it compiles or loads what they need."""
    from barcodegui.analysis.distributions import distributions
    from barcodegui.analysis.evidence import gather
    from barcodegui.project.running import example_project

    project = example_project(job)
    if project.reference and project.samples and project.assignment:
        gather(project.reference, project.samples, project.assignment.calls[0], job)
        distributions(project.reference, job)
