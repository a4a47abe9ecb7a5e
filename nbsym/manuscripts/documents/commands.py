"""The commands and environments of LaTeX and its common packages that give a document its structure."""

from nbsym.notation.tex.tokens import commands

# Each display environment, with the number of arguments that set its layout.
DISPLAYS = {
    **dict.fromkeys(
        commands(
            "equation displaymath align flalign gather multline eqnarray subeqnarray dmath dseries dgroup darray "
            "split mathdisplay"
        ),
        0,
    ),
    **dict.fromkeys(commands("alignat xalignat xxalignat IEEEeqnarray empheq numcases subnumcases"), 1),
}
# Markdown's renderers also display these when they stand alone.
INNER_DISPLAYS = commands("aligned alignedat gathered cases array matrix pmatrix bmatrix vmatrix")
VERBATIM = commands(
    "verbatim Verbatim BVerbatim LVerbatim SaveVerbatim spverbatim lstlisting minted comment alltt semiverbatim "
    "filecontents Sinput Soutput Scode CodeInput CodeOutput Code Highlighting tcblisting pycode luacode CCSXML"
)
# Those that declare an environment that is not typeset, with the text that its name ends in.
DECLARES_VERBATIM = commands(
    r"\lstnewenvironment \DefineVerbatimEnvironment \excludecomment \excludeversion \newtcblisting"
)
PICTURES = commands("tikzpicture picture pspicture tikzcd axis thebibliography")
TABLES = commands("tabular tabularx tabulary longtable tabu tblr")
SLIDES = commands("frame vbframe slide")
BLOCKS = commands(
    "abstract itemize enumerate description figure table algorithm proof theorem lemma proposition corollary "
    "definition example remark exercise solution block alertblock exampleblock"
)

SECTIONS = commands(
    r"\part \chapter \section \subsection \subsubsection \paragraph \subparagraph \frametitle \title"
)
FOOTNOTES = commands(r"\footnote \footnotetext \thanks \marginpar \todo")
REFERENCES = commands(
    r"\ref \eqref \cref \Cref \autoref \pageref \vref \nameref \cite \citep \citet \citealp \citeauthor \citeyear "
    r"\parencite \textcite \autocite \Sexpr"
)
# Commands whose first arguments are not prose, with their number.
SETTINGS = {
    **dict.fromkeys(
        commands(
            r"\label \index \vspace \hspace \includegraphics \color \textcolor \colorbox \bibliography "
            r"\bibliographystyle \pagestyle \thispagestyle \scalebox \parbox \rowcolor \cellcolor \cline "
            r"\hypertarget \hyperlink \nocite \bibitem \includeonly \tikzset \lstset \hypersetup \graphicspath"
        ),
        1,
    ),
    **dict.fromkeys(
        commands(
            r"\setlength \addtolength \setcounter \addtocounter \resizebox \multicolumn \rule \fcolorbox"
        ),
        2,
    ),
    **dict.fromkeys(commands(r"\definecolor \addcontentsline"), 3),
}
# The same for commands that only number a display.
NUMBERING = {r"\tag": 1, r"\stepcounter": 1, r"\refstepcounter": 1, r"\addtocounter": 2, r"\setcounter": 2}
CHARACTERS = {
    **{rf"\{character}": character for character in "%&#_${}"},
    **dict.fromkeys(["~", "\\ ", "\\\n", *commands(r"\, \; \: \quad \qquad \\ \newline \xspace")], " "),
    **dict.fromkeys(commands(r"\dots \ldots"), "…"),
}

INPUTS = commands(r"\input \include \subfile \subfileinclude \SweaveInput \includestandalone")
IMPORTS = commands(r"\import \subimport \inputfrom \subinputfrom \includefrom \subincludefrom")
PACKAGES = {
    r"\usepackage": ".sty",
    r"\RequirePackage": ".sty",
    r"\documentclass": ".cls",
    r"\LoadClass": ".cls",
}
# Files of TeX's own that are read with \input, and hold none of the author's mathematics.
DISTRIBUTED = commands("glyphtounicode xy xypic epsf amssym amssym.def pdfcolor psfig insbox tcilatex")

# Beamer's commands that take slides, as in \only<2>. The first kind leaves no room on the others.
REPLACING_OVERLAYS = commands(r"\only \alt \temporal")
OVERLAYS = commands(r"\uncover \visible \invisible \onslide \alert \structure \action \pause")
