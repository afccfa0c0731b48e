r"""Reads `\newcommand`, `\def` and their relatives into the table of macros."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import dropwhile

from .expansion import Expander
from .macros import HIDDEN, UNCLEAR, Macro, Parameter
from .stream import TokenStream
from .tokens import Token, text_of
from .vocabulary import FONT_SWITCHES, commands, is_known

Definitions = dict[str, Macro]

_MANDATORY, _STAR, _OPTIONAL = Parameter(), Parameter("*"), Parameter("[", ("]",))
_GLOBAL = commands("gdef xdef")
_UNKNOWN_PART = re.compile(r"(\\.+|(?<=.)\?.*|\?.+)")
_BARE_NAME = re.compile("[A-Za-z]{2,}")
_KEPT = "\0"
"""Follows the name of a command that `\\edef` is told not to expand."""
_ACTIVE = re.compile(r"[A-Za-z0-9+\-=<>*/]")


def define(command: Token, stream: TokenStream, expander: Expander, *, everywhere: bool = False) -> bool:
    """Carry out `command` if it defines something, and say whether it did."""
    reader = DEFINERS.get(command.text)
    if reader is None:
        return False
    macros = expander.macros
    for name, macro in reader(stream, expander).items():
        surely, earlier = expander.conditionals.are_certain, macros.table.get(name)
        if command.source.name.endswith(".cls") and name in FONT_SWITCHES:
            continue  # A class only adds a warning that the command is obsolete.
        if command.source.name.endswith((".cls", ".sty")):
            macro = replace(macro, is_packaged=True)
        if command.text.lower().startswith("\\provide") and (earlier or is_known(name)):
            if earlier is None or earlier.is_sure:
                continue
            surely = False
        if _UNKNOWN_PART.search(name[1:]) or _BARE_NAME.fullmatch(name):
            macros.doubt(_names_like(name))
        elif name.startswith("\\") or _ACTIVE.fullmatch(name):
            macro = macro if name.startswith("\\") else UNCLEAR
            macros.define(name, macro, everywhere=everywhere or command.text in _GLOBAL, surely=surely)
    return True


def _names_like(name: str) -> str:
    r"""A pattern for a name that `\csname` builds from what only TeX knows, or that has no backslash yet."""
    known, *unknown = _UNKNOWN_PART.split(name.removeprefix("\\"))
    rest = "" if not unknown else "." if "alph" in unknown[0].lower() else ".*"
    return re.escape(f"\\{known}") + rest


def _macro(tokens: Sequence[Token], parameters: Sequence[Parameter] = ()) -> Macro:
    body: list[str | int] = []
    texts = (token.text for token in tokens if not token.is_directive)
    for text in texts:
        following = next(texts, "#") if text == "#" else ""
        is_parameter = following in list("123456789"[: len(parameters)])
        body.append(int(following) - 1 if is_parameter else text)
    return Macro(tuple(body), tuple(parameters))


def _name(stream: TokenStream) -> str:
    stream.accept("*")
    return stream.name()


def _texts(tokens: Sequence[Token]) -> tuple[str, ...]:
    return tuple(token.text for token in tokens)


def _counted(stream: TokenStream) -> list[Parameter]:
    """The parameters that `[2][default]` declares."""
    count, default = text_of(stream.optional() or []), stream.optional()
    parameters = [_MANDATORY] * (int(count) if re.fullmatch("[0-9]", count) else 0)
    if default is not None and parameters:
        parameters[0] = replace(_OPTIONAL, default=_texts(default))
    return parameters


def _specified(stream: TokenStream) -> list[Parameter] | None:
    """The parameters of an xparse signature, or None if one is of a rare kind."""
    signature, parameters = TokenStream(stream.argument()), []
    while kind := signature.accept():
        parameter = {"m": _MANDATORY, "s": _STAR, "o": _OPTIONAL, "g": Parameter("{", ("}",))}.get(
            kind.text.lower()
        )
        if kind.text in "dDrR":
            parameter = Parameter(signature.name(), (signature.name(),))
        elif kind.text == "t":
            parameter = Parameter(signature.name())
        elif kind.text in "+!":
            continue
        if parameter is None:
            return None
        parameters.append(
            replace(parameter, default=_texts(signature.argument())) if kind.text.isupper() else parameter
        )
    return parameters


def _command(stream: TokenStream, expander: Expander) -> Definitions:
    name, parameters = _name(stream), _counted(stream)
    return {name: replace(_macro(stream.argument(), parameters), may_be_long=True)}


def _document_command(stream: TokenStream, expander: Expander) -> Definitions:
    name, parameters, body = _name(stream), _specified(stream), stream.argument()
    return {name: UNCLEAR if parameters is None else _macro(body, parameters)}


def _environment(stream: TokenStream, expander: Expander) -> Definitions:
    ((name, start),) = _command(stream, expander).items()
    return {f"\\{name}": start, f"\\end{name}": _macro(stream.argument())}


def _document_environment(stream: TokenStream, expander: Expander) -> Definitions:
    ((name, start),) = _document_command(stream, expander).items()
    return {f"\\{name}": start, f"\\end{name}": _macro(stream.argument())}


def _environment_with_body(stream: TokenStream, expander: Expander) -> Definitions:
    r"""`\NewEnviron`, in which `\BODY` stands for the contents. Without it they are not printed."""
    ((name, code),) = _command(stream, expander).items()
    if "\\BODY" not in code.body:
        return {f"\\{name}": Macro((HIDDEN,))}
    cut = code.body.index("\\BODY")
    after = tuple(part for part in code.body[cut + 1 :] if isinstance(part, str))
    return {f"\\{name}": replace(code, body=code.body[:cut]), f"\\end{name}": Macro(after)}


def _def(stream: TokenStream, expander: Expander, *, expand: bool = False) -> Definitions:
    name = stream.accept()
    signature = []
    while (token := stream.next()) and token.text != "{":
        signature.append(token.text)
    if name is None or token is None:
        return {}
    body = stream.until("}", token)
    delimiters: list[list[str]] = [[]]
    for text in signature:
        delimiters.append([]) if text == "#" else delimiters[-1].append(text)
    prefix = [text for text in delimiters[0] if text != " "]
    if len(prefix) > 1 or not all(delimiters[1:]):
        return {name.text: UNCLEAR}
    parameters = [Parameter(closing=tuple(after[1:])) for after in delimiters[1:]]
    if prefix and parameters:
        parameters[0] = replace(parameters[0], opening=prefix[0])
    elif prefix:  # Each use of \def\ds1{...} has the 1.
        parameters = [Parameter(opening=prefix[0])]
    macro = _macro(body, parameters)
    if expand and macro.is_followed:
        macro = _macro(_expanded_now(body, expander), parameters)
    return {name.text: UNCLEAR if expand and not macro.is_followed else macro}


def _expanded_now(body: Sequence[Token], expander: Expander) -> list[Token]:
    stream, tokens = TokenStream(body), []
    while token := stream.next():
        is_kept = token.text in ("\\noexpand", "\\unexpanded")
        tokens += [one.saying(one.text + _KEPT) for one in stream.argument()] if is_kept else [token]
    return [token.saying(token.text.removesuffix(_KEPT)) for token in expander.expanded(tokens)]


def _let(stream: TokenStream, expander: Expander) -> Definitions:
    name = stream.accept()
    stream.accept("=")
    meaning = stream.accept()
    return {name.text: expander.macros.meaning(meaning.text)} if name and meaning else {}


def _copy(stream: TokenStream, expander: Expander) -> Definitions:
    return {_name(stream): expander.macros.meaning(_name(stream))}


def _flag(stream: TokenStream, expander: Expander) -> Definitions:
    r"""`\newif\iffull`, as TeX has it: `\fulltrue` is `\let\iffull\iftrue`."""
    name = stream.name()
    switches = {f"\\{name[3:]}{value}": Macro(("\\let", name, f"\\if{value}")) for value in ("true", "false")}
    return {name: Macro(("\\iffalse",), built_in=True), **switches}


def _operator(stream: TokenStream, expander: Expander) -> Definitions:
    name = _name(stream)
    return {name: Macro(("\\operatorname", "{", *_macro(stream.argument()).body, "}"))}


def _paired_delimiter(stream: TokenStream, expander: Expander, *, parts: int = 2) -> Definitions:
    """mathtools' three forms, which have 2, 3 or 5 parts. A star or a size may follow each use."""
    name = _name(stream)
    parameters = _counted(stream) if parts > 2 else [_MANDATORY]
    given = [_macro(stream.argument(), parameters).body for _ in range(parts)]
    before, left, right, after, inside = given if parts == 5 else ((), *given[:2], (), (*given, (0,))[2])
    body = (*before, "\\left", *(left or "."), *inside, "\\right", *(right or "."), *after)
    shifted = tuple(part + 2 if isinstance(part, int) else part for part in body)
    return {name: Macro(shifted, (_STAR, _OPTIONAL, *parameters))}


def _glossary_entry(stream: TokenStream, expander: Expander) -> Definitions:
    key, written = stream.name(), stream.argument()
    fields = TokenStream([*written, *(token.saying(",") for token in written[:1])])
    values: dict[str, Macro] = {}
    while fields.pending:
        name, _, _ = text_of(field := fields.until(",", written[0])).partition("=")
        values[name.strip()] = _macro(list(dropwhile(lambda token: token.text != "=", field))[1:])
    return {f"\\glossary-{key}": values.get("text") or values.get("name") or UNCLEAR}


DEFINERS: dict[str, Callable[[TokenStream, Expander], Definitions]] = {
    **dict.fromkeys(commands("newcommand renewcommand providecommand DeclareRobustCommand"), _command),
    **dict.fromkeys(commands("newrobustcmd renewrobustcmd providerobustcmd"), _command),
    **{
        f"\\{verb}{noun}": reader
        for verb in ("New", "Renew", "Provide", "Declare")
        for noun, reader in (
            ("DocumentCommand", _document_command),
            ("ExpandableDocumentCommand", _document_command),
            ("DocumentEnvironment", _document_environment),
            ("CommandCopy", _copy),
            ("Environ", _environment_with_body),
        )
    },
    **dict.fromkeys(commands("newenvironment renewenvironment"), _environment),
    **dict.fromkeys(commands("def gdef"), _def),
    **dict.fromkeys(commands("edef xdef"), lambda stream, expander: _def(stream, expander, expand=True)),
    "\\let": _let,
    "\\LetLtxMacro": _copy,
    "\\newif": _flag,
    "\\DeclareMathOperator": _operator,
    "\\DeclarePairedDelimiter": _paired_delimiter,
    "\\DeclarePairedDelimiterX": lambda stream, expander: _paired_delimiter(stream, expander, parts=3),
    "\\DeclarePairedDelimiterXPP": lambda stream, expander: _paired_delimiter(stream, expander, parts=5),
    "\\newglossaryentry": _glossary_entry,
}
