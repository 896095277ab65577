"""`python -m benchmarks [TOPIC...] [--quick]` prints a Markdown table for each topic."""

import argparse
import compileall
import pkgutil
from importlib import import_module

from benchmarks import topics
from benchmarks.harness import ROOT, Figure, Unavailable


def number(value: float) -> str:
    return f"{value:,.0f}" if value >= 1000 else f"{value:.3g}"


def row(figure: Figure) -> str:
    theirs = "" if figure.theirs is None else f"{number(figure.theirs)} {figure.unit}"
    ratio = number(figure.ours / figure.theirs) if figure.theirs else ""
    verdict = figure.target + {None: "", True: ": met", False: ": **missed**"}[figure.met]
    cells = (
        figure.job,
        f"{number(figure.ours)} {figure.unit}",
        figure.peer,
        theirs,
        ratio,
        verdict,
    )
    return "| " + " | ".join(cell.strip() for cell in cells) + " |"


def main() -> None:
    names = [module.name for module in pkgutil.iter_modules(topics.__path__)]
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("topic", nargs="*", help=f"any of: {', '.join(names)} (default: all)")
    parser.add_argument(
        "--quick", action="store_true", help="small inputs, to see that a topic runs"
    )
    arguments = parser.parse_args()
    if unknown := set(arguments.topic) - set(names):
        parser.error(f"unknown topic {', '.join(sorted(unknown))}; choose from {', '.join(names)}")
    # As pip does when it installs, so that no fresh process is timed while it compiles the source.
    compileall.compile_dir(ROOT / "owlnets", quiet=1)
    for name in arguments.topic or names:
        module = import_module(f"{topics.__name__}.{name}")
        print(f"\n## {name}\n\n{module.__doc__.strip()}\n")
        print("| Job | owlnets | Beside | Theirs | Ratio | Target |\n|---|---:|---|---:|---:|---|")
        try:
            for figure in module.measure(arguments.quick):
                print(row(figure), flush=True)
        except Unavailable as reason:
            print(f"\nSkipped: {reason}")


if __name__ == "__main__":
    main()
