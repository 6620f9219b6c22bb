"""Division of a manuscript into formulas and the prose between them, following includes."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from rbfsym.parsing.latex.errors import LatexParseError
from rbfsym.parsing.latex.macros import (
    MACRO_DEFINITION,
    Macro,
    extract_macros,
    read_braced_text,
    read_macro_definition,
)
from rbfsym.parsing.latex.tokens import MAX_FORMULA_LENGTH
from rbfsym.textbook.manuscript.sources import (
    MAX_MANUSCRIPT_BYTES,
    Source,
    read_latex_source,
    read_sources,
)

MAX_INCLUDE_DEPTH = 20
MAX_INCLUDE_COUNT = 1000
MAX_MACRO_DEFINITIONS = 10_000
MAX_UNCLOSED_MACROS = 100  # The search for each closing brace reads up to 50,000 characters.

_ENVIRONMENT = (
    r"(?:equation|align|alignat|flalign|eqnarray|gather|multline|displaymath|math|dmath|"
    r"IEEEeqnarray|aligned)\*?"
)
_OPENING = re.compile(rf"\\begin\s*\{{(?P<environment>{_ENVIRONMENT})\}}")
_MARKUP = re.compile(
    rf"""{_OPENING.pattern}
      | (?P<delimiter>\$\$|\$`?|\\\[|\\\(|\{{math\}}`)
      | ^[ \t]*(?P<fence>`{{3,}}|:{{3,}})[ ]?\{{?math\}}?(?:[ \t]*\n[ \t]*:\w+:.*)*
      | \\(?:input|include|subfile)\b\s*\{{?(?P<include>[^{{}}\s\\]+(?:[ ][^{{}}\n\\]+(?=\}}))?)\}}?
      | \\usepackage\{{(?P<package>[\w/-]+)\}}
      | (?P<heading>\\(?:chapter|section|subsection)\b|^\#{{1,3}}[ ])
      | (?P<command>\\(?:[a-zA-Z]+|.))""",
    re.VERBOSE | re.MULTILINE,
)
_CLOSERS = frozendict({r"\[": r"\]", r"\(": r"\)", "$`": "`$", "{math}`": "`"})
_BLANK_LINE = re.compile(r"\n[ \t]*\n")
_SENTENCE = re.compile(r"^[ \t]*(?:[A-Za-z]+[,.:]? +){1,}[A-Za-z]{2,}[.:]?(?: |$)", re.MULTILINE)


@dataclass(eq=False)
class Formula:
    """A span of mathematics, with the prose around it.

    `prose_offset` counts the prose characters before it, and measures distance between formulas.
    `error` says why the span has no end.
    """

    source: Source
    start: int
    end: int
    is_display: bool
    macros: Mapping[str, Macro]
    section: int
    prose_offset: int
    prose_before: str
    prose_after: str = ""
    error: str = ""

    @property
    def text(self) -> str:
        """The LaTeX between the delimiters."""
        return self.source.text[self.start : self.end]


@dataclass(frozen=True)
class Directive:
    """A `rbfsym:` comment, and the index of the first formula that ends after it."""

    source: Source
    offset: int
    text: str
    formula_index: int


@dataclass
class Document:
    """A scanned manuscript; `warnings` name the included files that don't exist."""

    sources: list[Source] = field(default_factory=list)
    formulas: list[Formula] = field(default_factory=list)
    directives: list[Directive] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def scan_manuscript(path: Path, include_root: Path | None = None) -> Document:
    """Scan a manuscript; includes must lie in its directory or in `include_root`."""
    scanner = _Scanner(path, include_root)
    for source in read_sources(path):
        scanner.scan_source(source, (path.resolve(),))
        scanner.prose.append("\n\n")
    scanner.end_prose()
    return scanner.document


class _Scanner:
    """The state that carries over from one file or cell to the next."""

    def __init__(self, path: Path, include_root: Path | None) -> None:
        self.directory = path.parent
        self.roots = [root.resolve() for root in (path.parent, include_root) if root]
        self.document = Document()
        self.macros: Mapping[str, Macro] = {}
        self.prose: list[str] = []
        self.prose_offset = self.section = 0
        self.character_count = self.include_count = 0
        self.definition_count = self.unclosed_macro_count = 0

    def end_prose(self) -> str:
        prose, self.prose = "".join(self.prose).replace("\f", ""), []
        self.prose_offset += len(" ".join(prose.split()))
        formulas = self.document.formulas
        if formulas and formulas[-1].section == self.section:
            formulas[-1].prose_after = prose
        return prose

    def scan_source(self, source: Source, stack: tuple[Path, ...]) -> None:
        self.character_count += len(source.text)
        if self.character_count > MAX_MANUSCRIPT_BYTES:
            raise ValueError(f"{stack[0]} has over {MAX_MANUSCRIPT_BYTES} characters; split it")
        self.document.sources.append(source)
        text, offset, pending = source.text, 0, list(reversed(source.directives))

        def add_directives(end: int, formula_index: int) -> None:
            while pending and pending[-1][0] < end:
                self.document.directives.append(Directive(source, *pending.pop(), formula_index))

        while match := _MARKUP.search(text, offset):
            self.prose.append(text[offset : match.start()])
            formula_index = len(self.document.formulas)
            add_directives(match.start(), formula_index)
            offset = self.scan_markup(source, match, stack)
            add_directives(offset, formula_index)
        self.prose.append(text[offset:])
        add_directives(len(text) + 1, len(self.document.formulas))

    def scan_markup(self, source: Source, match: re.Match[str], stack: tuple[Path, ...]) -> int:
        """Handle one match of `_MARKUP`, and return the offset after its construct."""
        macro = self.macros.get(match[0], Macro(""))
        if match["heading"] or re.search(r"\\(sub)*section\b", macro.body):
            self.end_prose()
            self.section += 1
        elif (match["include"] or match["package"]) and source.is_latex:
            self.scan_include(source, match, stack)
        elif match["command"]:
            return self.scan_command(source, match)
        elif not (match["include"] or match["package"]):
            opening = match["delimiter"] or match["fence"]
            closing = (
                rf"\end{{{match['environment']}}}"
                if match["environment"]
                else _CLOSERS.get(opening, opening)
            )
            is_display = opening in (None, "$$", r"\[") or bool(match["fence"])
            return self.scan_formula(source, match, closing, is_display)
        return match.end()

    def scan_include(self, source: Source, match: re.Match[str], stack: tuple[Path, ...]) -> None:
        name, location = (
            match["include"] or match["package"] + ".sty",
            source.locate_offset(match.start()),
        )
        names = [name] if match["package"] else [name + ".tex", name]
        candidates = [
            parent / name for parent in (self.directory, source.file.parent) for name in names
        ]
        allowed = [
            path for path in candidates if any(map(path.resolve().is_relative_to, self.roots))
        ]
        path = next((path for path in allowed if path.is_file()), None)
        if path is None and match["package"]:
            return
        if path is None and candidates[0] not in allowed:
            raise ValueError(
                f"{location}: the included file {name} is outside the manuscript's directory; "
                "allow its directory with --include-root"
            )
        if path is None:
            self.document.warnings.append(f"{location}: the included file {name} doesn't exist")
            return
        if path.resolve() in stack:
            raise ValueError(f"{location}: the include of {name} is circular; remove it")
        self.include_count += 1
        if len(stack) > MAX_INCLUDE_DEPTH or self.include_count > MAX_INCLUDE_COUNT:
            raise ValueError(
                f"{location}: includes exceed the limit of {MAX_INCLUDE_DEPTH} levels or "
                f"{MAX_INCLUDE_COUNT} files"
            )
        self.scan_source(read_latex_source(path), (*stack, path.resolve()))

    def scan_command(self, source: Source, match: re.Match[str]) -> int:
        """Read a macro definition, or a formula that one of the author's macros opens."""
        macro = self.macros.get(match[0], Macro(""))
        try:
            if definition := MACRO_DEFINITION.match(source.text, match.start()):
                macro, end = read_macro_definition(definition)
                self.define_macros({definition["name"]: macro}, source, match.start())
                return end
            if macro.parameter_count == 1 and (
                _OPENING.match(macro.body.strip()) or macro.body.strip().startswith(r"\[")
            ):
                _, end = read_braced_text(source.text, match.end())
                self.add_formula(source, match.end() + 1, end - 1, True)
                return end
        except LatexParseError as error:
            self.unclosed_macro_count += 1
            if self.unclosed_macro_count > MAX_UNCLOSED_MACROS:
                raise ValueError(
                    f"{source.locate_offset(match.start())}: the number of macros with an unclosed "
                    f"`{{` exceeds the limit of {MAX_UNCLOSED_MACROS}; close their braces"
                ) from None
            self.add_formula(source, match.start(), match.end(), False, error.reason)
            return match.end()
        if opening := _OPENING.fullmatch(macro.body.strip()):
            end_command = rf"\end{{{opening['environment']}}}"
            closers = [
                name for name, other in self.macros.items() if other.body.strip() == end_command
            ]
            return self.scan_formula(source, match, (*closers, end_command)[0], True)
        self.prose.append(match[0])
        return match.end()

    def define_macros(self, macros: Mapping[str, Macro], source: Source, offset: int) -> None:
        """Add macros to a copy of the table, which the earlier formulas keep unchanged."""
        self.definition_count += len(macros)
        if self.definition_count > MAX_MACRO_DEFINITIONS:
            raise ValueError(
                f"{source.locate_offset(offset)}: the number of macro definitions exceeds the "
                f"limit of {MAX_MACRO_DEFINITIONS}; remove the unused ones"
            )
        self.macros = {**self.macros, **macros}

    def scan_formula(
        self, source: Source, match: re.Match[str], closing: str, is_display: bool
    ) -> int:
        text, start = source.text, match.end()
        if re.search("alignat|IEEE", match[0]) and text.startswith("{", start):
            start = text.find("}", start) + 1 or start
        end = _find_closing(text, start, closing)
        content = text[start:end] if end is not None else ""
        # A blank line ends a TeX formula, which keeps a lone dollar sign from shifting the rest.
        has_paragraph = _BLANK_LINE.search(content) and (
            not is_display or _SENTENCE.search(content)
        )
        is_reopened = match[0].startswith("\\") and len(match[0]) > 2 and match[0] in content
        is_currency = (
            closing == "$"
            and not source.is_latex
            and end is not None
            and re.match(r"\$\d", text[end : end + 2])
            and content[:1].isdigit()
        )
        if end is None or has_paragraph or is_reopened or is_currency:
            if is_display or source.is_latex:
                reason = (
                    f"`{match[0].strip()}` is not closed within {MAX_FORMULA_LENGTH} characters"
                )
                self.add_formula(source, match.start(), start, is_display, reason)
            return start
        self.add_formula(source, start, end, is_display)
        return end + len(closing)

    def add_formula(
        self, source: Source, start: int, end: int, is_display: bool, error: str = ""
    ) -> None:
        try:
            if macros := extract_macros(source.text[start:end])[0]:
                self.define_macros(macros, source, start)
        except LatexParseError as malformed:
            error = malformed.reason
        prose = self.end_prose()
        self.document.formulas.append(
            Formula(
                source,
                start,
                end,
                is_display,
                self.macros,
                self.section,
                self.prose_offset,
                prose,
                error=error,
            )
        )


def _find_closing(text: str, start: int, closing: str) -> int | None:
    r"""Return the offset of `closing`, skipping escapes and `\text{... $x$ ...}`."""
    boundary = "(?![a-zA-Z])" * closing[-1].isalpha()
    pattern = re.compile(
        rf"(?P<closing>{re.escape(closing)}{boundary})|\\(?:text|mbox)\w*\{{[^{{}}]*\}}|\\[\\$]"
    )
    matches = pattern.finditer(text, start, start + MAX_FORMULA_LENGTH + len(closing))
    return next((match.start() for match in matches if match["closing"]), None)
