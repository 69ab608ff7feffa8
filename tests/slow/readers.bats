#!/usr/bin/env bats
# Exported tables and the printed report, through the programs that people read them with.
load ../support/common
load ../support/writeup

# typeset_paper PACKAGES FILE...: compiles the tables into paper.txt.
typeset_paper() {
    {
        printf '\\documentclass{article}\\usepackage{%s}\\begin{document}\n' "$1"
        printf '\\input{%s}\\clearpage\n' "${@:2}"
        printf '\\end{document}\n'
    } >paper.tex
    pdflatex -halt-on-error -interaction=nonstopmode paper.tex >paper.out || { tail -n 20 paper.out && return 1; }
    pdftotext -layout paper.pdf
}

@test "asciidoctor gives the levels back intact" {
    needs asciidoctor
    sample hostile
    perfexp export hostile.csv --table cells -o table.adoc
    asciidoctor --failure-level INFO --embedded table.adoc
    readback html table.html level
}

@test "Org mode gives the levels back intact" {
    needs emacs
    sample hostile
    perfexp export hostile.csv --table cells -o table.org
    LC_ALL=C.UTF-8 emacs --batch -Q table.org --eval '(org-html-export-to-html nil nil nil t)'
    readback html table.html level
}

@test "pdflatex gives the levels back intact" {
    needs pdflatex pdftotext
    kpsewhich CJKutf8.sty || skip "LaTeX's CJK package is not installed"
    sample hostile
    perfexp export hostile.csv --table trials -o table.tex
    typeset_paper booktabs,longtable,CJKutf8 table.tex
    # The default fonts draw _ as a rule and ^ and ~ as accents, none of which pdftotext reads as typed.
    PYTHONPATH=$ROOT/tests/support/writeup python3 - <<'EOF'
from samples import HOSTILE
letters = lambda text: "".join(character for character in text if character not in " _^~\u02c6\u02dc")
paper = letters(open("paper.txt", encoding="utf-8").read())
missing = [line for level in HOSTILE for line in level.split("\n") if letters(line) not in paper]
assert not missing, f"{missing} in\n{paper}"
EOF
}

@test "every table compiles with booktabs alone, and fits the page with graphicx" {
    needs pdflatex pdftotext
    sample_run
    sample four
    for name in $(choices table | xargs -n 1 | grep -vxE 'why|curve|load-curve'); do # the sample has none of those
        perfexp export --table "$name" -o "table-$name.tex"
    done
    typeset_paper booktabs,longtable table-*.tex
    contains "$(cat paper.txt)" '[U+4F18][U+5316]'
    perfexp export four.csv --table orderings -o orderings.tex
    typeset_paper booktabs,graphicx orderings.tex
    contains "$(cat paper.txt)" '−7.6%'
    lacks "$(cat paper.out)" 'Overfull \hbox'
}

@test "a printed report has what was folded away, and no buttons" {
    needs pdftotext
    sample_run
    perfexp report
    drive printing report.html report.pdf
    pdftotext report.pdf
    contains "$(cat report.txt)" 'Where the CPU time goes: tuned=on'
    contains "$(cat report.txt)" 'perfexp run sample.yaml'
    lacks "$(cat report.txt)" 'Copy as'
}

@test "sixteen factors with long names fit their charts, and can be reordered" {
    sample sixteen
    perfexp report sixteen.csv
    drive layout report.html
    drive many report.html sixteen.csv
}
