import gzip
import io
import tarfile
import zipfile
from dataclasses import replace

import pytest

from bandit_theory import InputError
from bandit_theory.latex.document import Document
from bandit_theory.latex.formulas.displays import steps_of
from bandit_theory.latex.pasted import NOWHERE, items_of
from bandit_theory.latex.pieces import Begin, Display, Heading, Inline, Kind, Reference, Words
from bandit_theory.latex.source import archive
from bandit_theory.latex.source.tokens import text_of
from bandit_theory.latex.steps import written_steps
from bandit_theory.latex.terms.readings import read_term
from bandit_theory.latex.terms.usage import lexicon_of
from bandit_theory.notation.text import to_text

PAPER = {
    "talk.tex": r"\documentclass{beamer}\begin{document}$a$ $b$ $c$ $d$\end{document}",
    "ucb.tex": r"\documentclass{article}\input{macros}\begin{document}$x$\[ 0 \]\input{parts/proof}",
    "macros.tex": r"\newcommand{\gap}{\Delta}",
    "parts/proof.tex": "Text.\r\n\\[ \\gap > 0 \\]",
}


def folder(root, files=PAPER):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(text.encode())
    return root


def zipped(root, files=PAPER):
    with zipfile.ZipFile(root / "paper.zip", "w", zipfile.ZIP_DEFLATED) as packed:
        for name, text in files.items():
            packed.writestr(name, text)
    return root / "paper.zip"


def tarred(root, files=PAPER):
    with tarfile.open(root / "paper.tar.gz", "w:gz") as packed:
        for name, text in files.items():
            member = tarfile.TarInfo(f"./{name}")
            member.size = len(text)
            packed.addfile(member, io.BytesIO(text.encode()))
    return root / "paper.tar.gz"


def read(tmp_path, text):
    return Document(folder(tmp_path, {"paper.tex": text}) / "paper.tex")


def displays(document):
    return [text_of(display.tokens) for display in document.displays]


@pytest.mark.parametrize("pack", [folder, zipped, tarred])
def test_finds_the_main_file(tmp_path, pack):
    document = Document(pack(tmp_path))
    assert displays(document) == ["0", r"\Delta > 0"]
    place = document.displays[1].start.place
    assert (place.file.removeprefix(f"{tmp_path}/"), place.line) == ("parts/proof.tex", 2)


@pytest.mark.parametrize("name", ["1234.56789.gz", "1234.56789.tar.gz"])
def test_reads_a_gzipped_file(tmp_path, name):
    (tmp_path / name).write_bytes(gzip.compress(rb"\[ 1 < 2 \]"))
    (display,) = Document(tmp_path / name).displays
    assert display.start.place.file == "1234.56789.tex"


def test_a_chapter_is_read_with_the_macros_of_its_document(tmp_path, monkeypatch):
    monkeypatch.chdir(folder(tmp_path) / "parts")
    document = Document(type(tmp_path)("proof.tex"))
    assert displays(document) == [r"\Delta > 0"]
    assert document.displays[0].start.place.file == "proof.tex"


@pytest.mark.parametrize(
    ("body", "chapter"),
    [
        ("%\\input{../parts/one}\n", "top/../parts/one.tex"),
        (r"\includeonly{}\include{parts/one}", "top/parts/one.tex"),
        ("%\\input{one}\n", "top/one.tex"),
        (r"\input{parts/other}", "top/parts/one.tex"),
        (r"\foreach \n in {2,3} {\input{parts/lecture\n}}", "top/parts/one.tex"),
    ],
)
def test_a_chapter_that_is_left_out_still_gets_the_preamble(tmp_path, body, chapter):
    files = {
        "top/main.tex": rf"\documentclass{{book}}\def\x{{1}}\begin{{document}}{body}\end{{document}}",
        "top/parts/other.tex": r"\[ 2 \]",
        chapter: "% !TeX root = ../top/main.tex\n" * (".." in chapter) + r"\[ \x \]",
    }
    assert displays(Document((folder(tmp_path, files) / chapter).resolve())) == ["1"]


def test_a_fragment_takes_nothing_from_an_unrelated_document(tmp_path):
    files = {"main.tex": r"\documentclass{book}\def\x{1}\begin{document}\end{document}", "a.tex": r"\[\x\]"}
    assert displays(Document(folder(tmp_path, files) / "a.tex")) == [r"\x"]


@pytest.mark.parametrize("pack", [folder, zipped])
@pytest.mark.parametrize("use", [r"\input{parts/ONE}", r"\def\input@path{{../parts/}}\input{One}"])
def test_finds_a_file_as_tex_and_overleaf_do(tmp_path, pack, use):
    files = {"src/main.tex": r"\documentclass{book}\begin{document}" + use, "parts/One.tex": r"\[ 1 \]"}
    assert displays(Document(pack(tmp_path, files))) == ["1"]


def test_an_archive_is_known_by_its_contents(tmp_path):
    assert Document(tarred(tmp_path).rename(tmp_path / "2301.12345v2")).displays
    assert Document(zipped(tmp_path).rename(tmp_path / "paper.tar.gz")).displays


def test_says_which_of_two_papers_is_read(tmp_path):
    (warning,) = Document(zipped(tmp_path, PAPER | {"main.tex": r"\documentclass{article}$x$"})).warnings
    assert warning == "main.tex is taken as the main file, and not ucb.tex."


def test_a_subfile_is_read_without_its_own_preamble(tmp_path):
    files = {
        "main.tex": r"\documentclass{book}\def\x{1}\begin{document}\subfile{one/part}\[ 0 \]\end{document}",
        "one/part.tex": r"""\documentclass[../main]{subfiles}
            \def\x{2} \begin{document}\[\x\]\end{document}""",
    }
    assert displays(Document(folder(tmp_path, files) / "one/part.tex")) == ["1"]
    assert displays(Document(tmp_path)) == ["1", "0"]


def test_a_paper_shows_what_its_symbols_are(tmp_path):
    lexicon = lexicon_of(read(tmp_path, r"$g(x) + 2c + \mu_i + \mu_1 + T_0$ $|S|, a \in S$ $\|v\|$"))
    (reading,) = read_term(items_of(r"g(x + 1) + c(x/2) + \mu_1 T_0 + |S| + v^T v"), lexicon, NOWHERE)
    assert to_text(reading.term) == "g(x + 1) + c*(x/2) + mu_1*T_0 + |S| + transpose(v)*v"


def test_letters_that_are_no_indices_elsewhere_are_a_label(tmp_path):
    lexicon = lexicon_of(read(tmp_path, r"$\sum_a x_a + y_o$"))
    (reading,) = read_term(items_of(r"X_{at} + X_{no}"), lexicon, NOWHERE)
    assert to_text(reading.term) == "X_a_t + X_no"


def test_a_superscript_on_what_is_defined_is_an_index(tmp_path):
    lexicon = lexicon_of(read(tmp_path, r"\[ N_t^k := 1 \]"))
    lexicon = replace(lexicon, scalars=[read_term(items_of("N_t^k"), lexicon, NOWHERE)[0].term])
    (reading,) = read_term(items_of(r"N_s^j + N_s^2"), lexicon, NOWHERE)
    assert to_text(reading.term) == "N_s_j + N_s**2"


def test_a_chapter_that_its_document_passes_over_is_read_alone(tmp_path):
    files = {"main.tex": r"\documentclass{book}\iffalse\input{old}\fi", "old.tex": r"\[ 1 \]"}
    assert displays(Document(folder(tmp_path, files) / "old.tex")) == ["1"]


@pytest.mark.parametrize("pack", [zipped, tarred])
def test_an_archive_stays_inside_its_own_folder(tmp_path, pack):
    folder(tmp_path, {"secret.tex": r"\[ 1 \]"})
    with pytest.raises(InputError, match="outside"):
        Document(pack(tmp_path, {"main.tex": "x", "../other.tex": "y"}))
    document = Document(
        pack(tmp_path, {"main.tex": rf"\[ 2 \] \input{{{tmp_path}/secret}} \input{{secret}}"})
    )
    assert displays(document) == ["2"]


@pytest.mark.parametrize("pack", [zipped, tarred])
def test_an_archive_past_its_limit_is_refused(tmp_path, pack, monkeypatch):
    monkeypatch.setattr(archive, "MAX_BYTES", 1000)
    assert Document(pack(tmp_path, {"main.tex": "x" * 1000, "figure.png": "x" * 5000})).pieces
    with pytest.raises(InputError, match="limit"):
        Document(pack(tmp_path, {"main.tex": "x" * 1001}))


@pytest.mark.parametrize("name", ["paper.zip", "paper.tar.gz"])
def test_a_damaged_archive_is_named(tmp_path, name):
    whole = (zipped if name.endswith("zip") else tarred)(tmp_path)
    whole.write_bytes(whole.read_bytes()[:120])
    with pytest.raises(InputError, match="Cannot read the archive"):
        Document(whole)


def test_a_folder_with_no_document_is_refused(tmp_path):
    with pytest.raises(InputError, match="documentclass"):
        Document(folder(tmp_path, {"a.tex": "x", "b.tex": "y"}))


def test_gives_the_pieces_in_order(tmp_path):
    text = r"""\documentclass{article}\newtheorem{bound}{Lemma}[section]\newcommand{\arm}{an \emph{arm}}
        \begin{document}\section{On \ensuremath{K}} \begin{bound}[Simple]\label{a}
        Fix \arm~$i$.\footnote{See \cref{a,b}.}
        \[ x \] \end{bound} \begin{proof} \begin{itemize} \end{proof}\end{document}"""
    pieces = [one for one in read(tmp_path, text).pieces if not isinstance(one, Words) or one.text.strip()]
    kinds = "Heading Begin Label Words Inline Words Begin Words Reference Words End Display End"
    kinds += " Begin Begin End End"
    assert [type(one).__name__ for one in pieces] == kinds.split()
    heading, lemma, _, words, *_ = pieces
    assert isinstance(heading, Heading)
    assert isinstance(heading.title[1], Inline)
    assert (lemma.kind, lemma.printed, lemma.number, lemma.title[0].text) == (
        Kind.THEOREM,
        "Lemma",
        "1.1",
        "Simple",
    )
    assert words.text == " Fix an arm "
    assert [one.labels for one in pieces if isinstance(one, Reference)] == [("a", "b")]
    assert [one.kind for one in pieces if isinstance(one, Begin)][1:] == [Kind.ASIDE, Kind.PROOF, Kind.OTHER]


@pytest.mark.parametrize(
    ("name", "kind"), [("algorithm", Kind.ALGORITHM), ("problem", Kind.REMARK), ("mythm", Kind.THEOREM)]
)
def test_an_environment_is_known_by_its_name(tmp_path, name, kind):
    assert read(tmp_path, rf"\begin{{{name}}}\end{{{name}}}").pieces[0].kind == kind


def test_an_unclosed_dollar_does_not_hide_a_display(tmp_path):
    assert displays(read(tmp_path, "It costs $5.\n\n\\[ a \\] $b \\begin{equation} c \\end{equation}")) == [
        "a",
        "c",
    ]


def test_an_oversized_display_is_unread_and_the_rest_is_read(tmp_path):
    large, small = read(tmp_path, r"\[" + "x+" * 50_001 + r"\] \[ 1 < 2 \]").displays
    with pytest.raises(InputError, match="100,000"):
        written_steps(large)
    assert isinstance(small, Display)
    assert len(written_steps(small)) == 1


def test_the_stated_depth_of_inputs_is_accepted(tmp_path):
    files = {f"f{depth}.tex": rf"\input{{f{depth + 1}}}" for depth in range(51)} | {"f51.tex": r"\[ 1 \]"}
    assert displays(Document(folder(tmp_path, files) / "f1.tex")) == ["1"]
    with pytest.raises(InputError, match="50 files deep"):
        Document(tmp_path / "f0.tex")


def test_the_stated_number_of_conditions_is_accepted():
    def display(count):
        return items_of(r"2x \le 1 \quad \text{for } " + ", ".join(f"x > -{n}" for n in range(count)) + ".")

    (step,) = steps_of(display(200))
    assert len(step.conditions) == 200
    with pytest.raises(InputError, match="200"):
        steps_of(display(201))
