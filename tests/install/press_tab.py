"""Usage: press_tab.py SHELL SETUP LINE...

Types each line and a Tab into a real bash or zsh, and prints what the line has become.
"""
import os
import pty
import re
import sys

# Ctrl-T prints the line between marks that its own echo does not hold, and clears it.
SHELLS = {
    "bash": (["bash", "--norc", "-i"],
             """show() { printf '<%s%s>\\n' '<' "$READLINE_LINE>"; READLINE_LINE=; }; """
             """bind -x '"\\C-t": show'"""),
    "zsh": (["zsh", "-f", "-i"],
            """show() { printf '<%s%s>\\n' '<' "$BUFFER>"; BUFFER=; }; """
            """zle -N show; bindkey -e; bindkey '^T' show"""),
}


def next_line(terminal: int) -> str:
    seen = b""
    while not (found := re.search(rb"<<(.*)>>", seen)):
        seen += os.read(terminal, 4096)
    return found[1].decode()


def main(shell: str, setup: str, *lines: str) -> None:
    command, show = SHELLS[shell]
    pid, terminal = pty.fork()
    if pid == 0:
        os.execvpe(command[0], command, os.environ | {"TERM": "vt100", "HISTFILE": "/dev/null"})
    os.write(terminal, f"{show}; {setup}; printf '<%s>\\n' '<>'\n".encode())
    next_line(terminal)
    for line in lines:
        os.write(terminal, f"{line}\t\x14".encode())
        print(next_line(terminal).rstrip())
    os.close(terminal)
    os.waitpid(pid, 0)


if __name__ == "__main__":
    main(*sys.argv[1:])
