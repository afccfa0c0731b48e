"""The files of a manuscript, in a folder or an archive. None is read from outside it."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from ...runtime.errors import InputError
from .archive import MAX_BYTES, MAX_FILES, is_archive, unpacked
from .tokens import Source

MAX_INPUT_DEPTH = 50

_COMMENT = re.compile(r"(?<!\\)%.*")
_CLASS = re.compile(r"\\document(?:class|style)\s*(?:\[[^\]]*\])?\s*\{(?!subfiles|standalone)([^{}]*)\}")
_NAMED = re.compile(r"(?:[{/,]|\\input\s)\s*([^\s{}/,\\%]+?)(?:\.tex)?\s*(?=[},]|$)", re.MULTILINE)
_ROOT = re.compile(r"(?i)%\s*!\s*TeX\s+root\s*=\s*([^/\s].{0,200}?\.tex)")
_SLIDES = re.compile("beamer|poster|letter")
_MAIN_NAMES = ("main", "ms", "paper", "thesis", "master", "arxiv")
_LEVELS_ABOVE = 3


class Project:
    """A .tex file with its folder, a folder, or an archive. In an archive, paths are its members' names."""

    def __init__(self, paper: Path) -> None:
        self._members = unpacked(paper) if is_archive(paper) else None
        self._paper = paper
        self._texts: dict[Path, str] = {}
        self._tex_files = cache(self._list_tex_files)
        self._bytes = self._reads = 0
        self.sources: dict[Path, Source] = {}
        self.chapter: Path | None = None
        """The file that was asked for, if it is only a part of the main one."""
        self.passes_over_chapter = False
        """Then the chapter is read where the document begins."""
        self.others: list[Path] = []
        """The documents that might have been meant instead of the main one."""
        is_whole = self._members is not None or paper.is_dir()
        self.root = Path() if self._members is not None else paper if is_whole else paper.parent
        self.main = self._main_file() if is_whole else paper
        if not is_whole and (whole := self._document_around(paper)):
            self.chapter, self.main, self.root = paper, whole, _folder_of(paper, whole)

    @property
    def files(self) -> list[Path]:
        """The files on disk that were read."""
        return list(self.sources) if self._members is None else [self._paper]

    def find(self, name: str, suffix: str, folders: Sequence[Path]) -> Path | str:
        """The first file of this name in the folders, or else why there is none."""
        name, why = name.strip('"'), "was not found"
        for folder in folders:
            for candidate in (name + suffix, name)[: 2 if suffix == ".tex" else 1]:
                path = Path(os.path.normpath(folder / candidate))
                if self._members is not None:
                    if path in self._members:
                        return path
                elif not Path(os.path.realpath(path)).is_relative_to(os.path.realpath(self.root)):
                    why = "is outside the manuscript's folder"
                elif os.path.isfile(path):  # noqa: PTH113  (Path.is_file raises on a name that is too long)
                    return path
        if suffix == ".tex" and why == "was not found":
            # TeX ignores case when it finds nothing else.
            wanted = {os.path.normpath(one / name).lower().removesuffix(suffix) + suffix for one in folders}
            return next((path for path in self._tex_files(self.root) if str(path).lower() in wanted), why)
        return why

    def is_chapter(self, path: Path) -> bool:
        return self.chapter is not None and os.path.realpath(path) == os.path.realpath(self.chapter)

    def read(self, path: Path) -> Source:
        text = self._text(path)
        self._bytes += len(text)
        self._reads += 1
        if self._bytes > MAX_BYTES or self._reads > MAX_FILES:
            raise _too_large(path)
        if text.startswith("%PDF-"):
            raise InputError("The file is a PDF.", "Give the paper's LaTeX source.", str(path))
        if "\0" in text:
            raise InputError("The file is not UTF-8 text.", "Save it as UTF-8.", str(path))
        if path == self.main and not text.strip():
            raise InputError("The file is empty.", "Give the manuscript's main file.", str(path))
        return self.sources.setdefault(
            path, Source(text, str(self.chapter if self.is_chapter(path) else path))
        )

    def unread_parts(self) -> Iterator[Source]:
        """The files that were not read, though the manuscript names them or no other document does."""
        named = {name for source in self.sources.values() for name in _NAMED.findall(source.text)}
        has_parts = sum(path.suffix == ".tex" for path in self.sources) > 1 and self._class_of(self.main)
        if not named and not has_parts:
            return
        unread = [path for path in self._tex_files(self.root) if path not in self.sources]
        others = {
            part
            for path in unread
            if has_parts and self._class_of(path)
            for part in self._parts(path, unread)
        }
        for path in unread:
            if (path.stem in named or (has_parts and path not in others)) and not self._class_of(path):
                yield Source(self._text(path), str(path))

    def _text(self, path: Path) -> str:
        """A byte that is not UTF-8 does no harm in prose, and leaves a formula unread."""
        if self._members is not None:
            return self._members[path]
        if path not in self._texts:
            try:
                if path.stat().st_size > MAX_BYTES:
                    raise _too_large(path)
                self._texts[path] = path.read_text(encoding="utf-8-sig", errors="replace")
            except OSError as error:
                problem = f"Cannot read the file: {error.strerror}."
                raise InputError(problem, "Check its path.", str(path)) from None
        return self._texts[path]

    def _class_of(self, path: Path) -> str:
        """The document's class, or nothing if the file is only a part of one."""
        text = _COMMENT.sub("", self._text(path))
        found = _CLASS.search(text)
        if found:
            return found[1] or "article"
        return "article" if "\\begin{document}" in text and "\\documentclass" not in text else ""

    def _list_tex_files(self, folder: Path, depth: int = 6) -> list[Path]:
        """The readable .tex files in the folder and a few levels below it, which may be a crowded one."""
        if self._members is not None:
            return [path for path in self._members if path.suffix.lower() == ".tex"]
        found: list[Path] = []
        for count, (inner, folders, names) in enumerate(os.walk(folder)):
            is_deep = len(Path(inner).relative_to(folder).parts) >= depth
            folders[:] = sorted(name for name in folders if not is_deep and not name.startswith("."))
            paths = (
                Path(os.path.normpath(Path(inner, name)))
                for name in sorted(names)
                if name.lower().endswith(".tex")
            )
            found += [path for path in paths if _is_readable(path)]
            if count > MAX_FILES or len(found) > MAX_FILES:
                break
        return found

    def _parts(self, main: Path, files: Sequence[Path], *, in_comments: bool = False) -> list[Path]:
        """The file and those that it seems to include, judged by the names that it mentions."""
        parts = [main]
        for part in parts:
            text = self._text(part)
            named = set(_NAMED.findall(text if in_comments else _COMMENT.sub("", text)))
            parts += [
                path
                for path in files
                if path.stem in named and path not in parts and not self._class_of(path)
            ]
        return parts

    def _main_file(self) -> Path:
        """Of several documents: no slides, then the usual names, then the one with the most text."""
        files = self._tex_files(self.root)
        documents = [path for path in files if self._class_of(path)] or files * (len(files) == 1)
        if not documents:
            problem = "No .tex file here has a \\documentclass." if files else "There is no .tex file here."
            raise InputError(problem, "Give the manuscript's main file.", str(self._paper))

        def rank(path: Path) -> tuple[bool, bool, int]:
            parts = self._parts(path, [part for part in files if part.is_relative_to(path.parent)])
            formulas = sum(self._text(part).count("$") for part in parts)
            is_paper = formulas > 0 and not _SLIDES.search(self._class_of(path))
            return (
                is_paper,
                path.stem.lower() in _MAIN_NAMES and "template" not in str(path).lower(),
                formulas,
            )

        ranks = {path: rank(path) for path in documents}
        main = max(documents, key=ranks.__getitem__)
        self.others = [path for path in documents if path != main and ranks[path][0]]
        return main

    def _document_around(self, chapter: Path) -> Path | None:
        """The nearest document that names the chapter or its subfolder, even in a comment."""
        if self._class_of(chapter):
            return None
        if stated := _ROOT.search(self._text(chapter)):
            main = Path(os.path.normpath(chapter.parent / stated[1]))
            if stated[1].count("..") <= _LEVELS_ABOVE and _is_readable(main) and self._class_of(main):
                return main
        real, found = Path(os.path.realpath(chapter)), []
        for level in range(_LEVELS_ABOVE + 1):
            folder = Path(os.path.normpath(chapter.parent.joinpath(*[".."] * level)))
            for main in filter(self._class_of, self._tex_files(folder, depth=0)):
                files = self._tex_files(folder)
                used, named = (
                    [part.resolve() for part in self._parts(main, files, in_comments=also)]
                    for also in (False, True)
                )
                if real in used:
                    return main
                is_beside = any(one.parent == real.parent for one in used)
                is_beside |= f"{real.parent.name}/" in self._text(main)
                found += [main] * (real in named or (level > 0 and is_beside))
        return next(iter(found), None)

    def read_chapter_otherwise(self) -> None:
        """The document did not reach it. Read it after the preamble, or if that fails too, alone."""
        assert self.chapter
        if self.passes_over_chapter:
            self.main, self.root, self.chapter = self.chapter, self.chapter.parent, None
        self.passes_over_chapter, self.sources = not self.passes_over_chapter, {}


def _folder_of(chapter: Path, main: Path) -> Path:
    """The main file's folder, or one above it that holds the chapter too."""
    folder = main.parent
    for _ in range(_LEVELS_ABOVE):
        if not chapter.parent.resolve().is_relative_to(folder.resolve()):
            folder = Path(os.path.normpath(folder / ".."))
    return folder


def _is_readable(path: Path) -> bool:
    return (
        path.is_file()
        and not path.is_symlink()
        and os.access(path, os.R_OK)
        and path.stat().st_size <= MAX_BYTES
    )


def _too_large(path: Path) -> InputError:
    limit = f"{MAX_BYTES // 10**6} MB and {MAX_FILES:,} files"
    return InputError(f"The manuscript is past the limit of {limit}.", "Check it by parts.", str(path))
