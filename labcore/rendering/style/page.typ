// The plain page style, after common.typ.
// Libertinus, New Computer Modern Math and DejaVu Sans Mono are built into Typst.

#let accent-color = rgb("#1f3a5f")
#let rule-color = luma(170)

#set page(paper: "a4", margin: (left: 25mm, right: 20mm, y: 22mm), numbering: "1")
#set text(font: ("Libertinus Serif", "DejaVu Serif", "DejaVu Sans"), size: 11.5pt)
#set par(justify: true, leading: 0.62em, spacing: 0.95em)
#set list(indent: 0.8em)
#set enum(indent: 0.8em)
#show link: set text(fill: accent-color)
#show math.equation: set text(font: ("New Computer Modern Math", "Libertinus Serif"))

#show heading: set text(fill: accent-color, hyphenate: false)
#show heading: set par(justify: false)
#show heading.where(level: 1): set text(size: 16pt)
#show heading.where(level: 1): set block(above: 1.9em, below: 0.9em)
#show heading.where(level: 2): set text(size: 12.5pt)
#show heading.where(level: 2): set block(above: 1.7em, below: 0.8em)


#show raw.where(block: true): set text(size: 8pt)
#show raw.where(block: true): it => block(
  width: 100%, inset: (x: 5pt, y: 6pt), radius: 2pt, breakable: it.lines.len() > 12,
  fill: if it.lang != none { luma(245) }, it,
)
#show quote.where(block: true): it => block(
  width: 100%, inset: (left: 10pt, y: 3pt), stroke: (left: 1.5pt + rule-color), it.body,
)

#show figure: set block(above: 1.2em, below: 1.2em)
#show figure.caption: set text(size: 10pt)
#set table(inset: (x: 0.55em, y: 0.36em), stroke: (_, y) => (bottom: 0.3pt + luma(205)) + if y == 0 { (top: 0.7pt) })
#set table.hline(stroke: 0.5pt)
#show table: set text(size: 10pt)
#show table.cell.where(y: 0): set text(weight: "bold")

#let role-statement(body) = block(
  width: 100%, inset: (left: 10pt, y: 3pt), stroke: (left: 1.5pt + accent-color), sticky: true,
  breakable: false, text(size: 10.5pt, body),
)
#let role-label(body) = block(sticky: true, below: 0.7em, text(weight: "bold", fill: accent-color, body))
#let role-text-output(body) = block(above: 0.3em, width: 100%, body)
#let role-result(body) = text(size: 10pt, body)
#let role-unfinished(body) = block(
  width: 100%, inset: 7pt, fill: rgb("#fff4e0"), stroke: 0.6pt + rgb("#b35c00"), breakable: false,
  text(size: 10.5pt, body),
)
#let role-lesson-title(body) = block(below: 1.4em, text(size: 22pt, weight: "bold", fill: accent-color, body))

#let role-cover(body) = page(numbering: none, {
  set par(justify: false)
  set text(size: 13pt, hyphenate: false)
  align(center, body)
})
#let role-cover-institution(body) = { block(body); v(3fr) }
#let role-cover-kind(body) = block(text(tracking: 0.12em, upper(body)))
#let role-cover-title(body) = block(above: 1.5em, text(size: 24pt, weight: "bold", fill: accent-color, body))
#let role-cover-subject(body) = { block(above: 1.5em, text(size: 15pt, body)); v(2.5fr) }
#let role-cover-people(body) = { pad(left: 55%, align(left, body)); v(2fr) }
#let role-cover-year(body) = block(body)

#let role-contents-title(body) = block(below: 0.9em, text(size: 16pt, weight: "bold", fill: accent-color, body))
#let role-contents(body) = {
  body
  set text(size: 10.5pt)
  show outline.entry: set block(above: 0.52em)
  show outline.entry.where(level: 1): set block(above: 0.85em)
  show outline.entry.where(level: 1): set text(weight: "bold")
  show outline.entry.where(level: 1): set outline.entry(fill: none)
  outline(title: none, depth: 2, indent: 1.2em)
  pagebreak()
}

