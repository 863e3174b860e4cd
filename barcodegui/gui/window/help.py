"""The manual, shown from the Markdown that ships with the program."""

from importlib.resources import files
from pathlib import Path

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QTextCursor, QTextTable
from PySide6.QtWidgets import QDialog, QLineEdit, QListWidget, QTextBrowser, QWidget

from barcodegui.gui.widgets import column, row

FIRST_PAGE = "review.md"


class Manual(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, windowTitle="BarcodeGUI Manual")
        folder = Path(str(files("barcodegui.docs")))
        self._pages = sorted(folder.glob("*.md"), key=lambda page: (page.name != FIRST_PAGE, page.name))
        self._texts = [page.read_text("utf-8") for page in self._pages]
        self.search = QLineEdit(placeholderText="Search", accessibleName="Search the manual", clearButtonEnabled=True)
        self.contents = QListWidget(wordWrap=True, spacing=2, accessibleName="Pages")
        self.contents.addItems([text.partition("\n")[0].lstrip("# ") for text in self._texts])
        self.contents.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.page = QTextBrowser(openExternalLinks=True, accessibleName="Page")
        for side in (self.search, self.contents):
            side.setFixedWidth(240)
        self.setLayout(row(column(self.search, self.contents), self.page, margin=8))
        self.resize(1000, 640)
        self.contents.currentRowChanged.connect(self._turn)
        self.page.sourceChanged.connect(self._turned)
        self.search.textChanged.connect(self._filter)
        self.search.returnPressed.connect(self._find)
        self.contents.setCurrentRow(0)

    def _turn(self, place: int) -> None:
        if place >= 0 and self.page.source().fileName() != self._pages[place].name:
            self.page.setSource(QUrl.fromLocalFile(self._pages[place]))
            self._find()

    def _turned(self, url: QUrl) -> None:
        document = self.page.document()
        document.setDocumentMargin(18)
        for table in document.rootFrame().childFrames():
            if isinstance(table, QTextTable):
                style = table.format()
                style.setCellPadding(5)
                style.setBorderCollapse(True)
                style.setBorderBrush(self.palette().mid())
                table.setFormat(style)
        for place, page in enumerate(self._pages):
            if page.name == url.fileName():
                self.contents.setCurrentRow(place)

    def _filter(self, wanted: str) -> None:
        for place, text in enumerate(self._texts):
            self.contents.setRowHidden(place, wanted.casefold() not in text.casefold())
        self.page.moveCursor(QTextCursor.MoveOperation.Start)
        self._find()

    def _find(self) -> None:
        if self.search.text() and not self.page.find(self.search.text()):
            self.page.moveCursor(QTextCursor.MoveOperation.Start)
            self.page.find(self.search.text())
