#!/usr/bin/env python3
"""Makes the reference of flags and the man pages from what the programs print for --help.

  manual.py flags FILE PROGRAM...     writes the reference, as Markdown
  manual.py man FOLDER PROGRAM...     writes a man page for each program and subcommand
"""
import re
import subprocess
import sys
import textwrap
from pathlib import Path

PREFACE = """# Flags

`cmake/manual.py` generates this page and the man pages from `--help`. An option is described under
the first command that has it, and defaults are in parentheses. `--help` says why one is ignored.
"""


def help_texts(programs: list[str]) -> dict[str, str]:
    """Maps each command, such as "eclipser" or "braid fuzz", to its --help."""
    texts = {}
    for program in programs:
        name = Path(program).name
        texts[name] = subprocess.check_output([program, "--help"], text=True)
        for word in re.findall(r"^  ([a-z]+)  +[A-Z]", texts[name], re.M):
            texts[f"{name} {word}"] = subprocess.check_output([program, word, "--help"], text=True)
    return texts


def paragraphs(text: str) -> list[tuple[str, list[tuple[str, str]]]]:
    """Splits --help into prose, which has no options, and titles with (flag, meaning) pairs."""
    # Every meaning starts in the same column, and on the next line if its flag is too long.
    first = re.search(r"^  -h,--help +", text, re.M)
    option = re.compile(rf"^  (\S.*\n {{3,}}|.{{{len(first[0]) - 2 if first else 0}}})(.+)", re.M)
    found = []
    for paragraph in re.split(r"\n\n+", text.strip("\n")):
        title, _, body = paragraph.partition(":\n")
        if re.match(r"  (-|OUT )", body):
            found.append((title, [(flag.strip(), help) for flag, help in option.findall(body)]))
        else:
            found.append((paragraph, []))
    return found


def listing(options: list[tuple[str, str]]) -> str:
    """Gives each option a line, but only names those that have no effect."""
    lines = [f"  {flag:<25} {help}" for flag, help in options
             if not help.startswith(("Ignored:", "Refused:"))]
    for fate in ("Ignored:", "Refused:"):
        if flags := [flag.split()[0] for flag, help in options if help.startswith(fate)]:
            lines += textwrap.wrap(" ".join([fate, *flags]), 100, initial_indent="  ",
                                   subsequent_indent="    ", break_on_hyphens=False)
    return "".join(line + "\n" for line in lines)


def flags_page(texts: dict[str, str]) -> str:
    page = PREFACE
    described: list[tuple[str, str]] = []
    sections: dict[str, set[tuple[str, str]]] = {}  # Those that a later command can refer to.
    for command, text in texts.items():
        has = {option for _, options in paragraphs(text) for option in options}
        whole = [title for title, section in sections.items() if section <= has]
        covered = {option for title in whole for option in sections[title]}
        own, shared = "", [f"all of *{title}*" for title in whole]
        for title, options in paragraphs(text):
            shared += [f"`{option[0].split()[0]}`" for option in options
                       if option in described and option not in covered
                       and option[0] != "-h,--help"]
            if new := [option for option in options if option not in described]:
                own += f"\n{title}:\n" + listing(new)
                described += new
                if len(new) > 4 and title not in ("Options", "Compatibility"):
                    sections[title] = set(new)
        if own or shared:
            summary, usage = text.splitlines()[:2]
            page += f"\n## {command}\n\n{summary}\n\n```\n{usage}\n{own}```\n"
        if shared:
            page += f"\nAs above: {', '.join(shared)}.\n"
    return page


def man_page(command: str, text: str, others: list[str]) -> str:
    def roff(prose: str) -> str:
        escaped = prose.replace("\\", r"\e").replace("-", r"\-")
        return re.sub(r"^(?=[.'])", r"\\&", escaped, flags=re.M)

    name = command.replace(" ", "-")
    summary, _, rest = text.partition("Usage: ")
    usage, _, rest = rest.partition("\n")
    page = (f'.TH {name.upper()} 1 "" Braid\n.SH NAME\n{roff(name)} \\- '
            f'{roff(summary.strip() or "fuzz Linux programs as shipped")}\n'
            f".SH SYNOPSIS\n{roff(usage)}\n.SH DESCRIPTION\n")
    for title, options in paragraphs(rest):
        page += f".SS {roff(title)}\n" if options else f".PP\n.nf\n{roff(title)}\n.fi\n"
        page += "".join(f".TP\n.B {roff(flag)}\n{roff(help)}\n" for flag, help in options)
    pages = [roff(other.replace(" ", "-")) + "(1)" for other in others if other != command]
    return page + f".SH SEE ALSO\n.nh\n.ad l\n{', '.join(pages)}\n"


def main() -> None:
    if len(sys.argv) < 4 or sys.argv[1] not in ("flags", "man"):
        sys.exit(__doc__)
    output, texts = Path(sys.argv[2]), help_texts(sys.argv[3:])
    if sys.argv[1] == "flags":
        output.write_text(flags_page(texts))
        return
    output.mkdir(exist_ok=True)
    for command, text in texts.items():
        (output / f"{command.replace(' ', '-')}.1").write_text(man_page(command, text, list(texts)))


if __name__ == "__main__":
    main()
