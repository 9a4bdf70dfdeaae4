// GOST 7.32-2017, after common.typ. STIXGeneral comes with matplotlib, so it is always present.

#let serif-fonts = ("Times New Roman", "STIXGeneral", "DejaVu Serif", "DejaVu Sans")
#let indent = 1.25cm
// A word processor's single spacing of Times is 1.15 em, so its 1.5 spacing is 1.725 em.
#let single-gap = 0.15em
#let line-gap = 0.725em

#set page(paper: "a4", margin: (left: 30mm, right: 15mm, y: 20mm), numbering: "1")
#set text(font: serif-fonts, size: 12pt, top-edge: 0.8em, bottom-edge: -0.2em, overhang: false)
#set par(justify: true, leading: line-gap, spacing: line-gap, first-line-indent: (amount: indent, all: true))
#set list(indent: indent, marker: [–])
#set enum(indent: indent)
#show selector.or(list, enum, figure): set par(first-line-indent: 0pt)
#show quote.where(block: true): it => it.body
#show math.equation: set text(font: ("New Computer Modern Math", ..serif-fonts))
#show math.equation.where(block: true): set text(top-edge: "bounds", bottom-edge: "bounds")
#show math.equation.where(block: true): set block(spacing: 1.4em)
#show math.equation.where(block: true): set par(leading: 0.65em)

#show heading: set text(size: 12pt, hyphenate: false)
#show heading: set par(justify: false, first-line-indent: 0pt)
#show heading: it => {
  if it.level == 1 { pagebreak(weak: true) }
  block(width: 100%, above: 1.7em, below: 1.2em, sticky: true, context {
    if align.alignment.x != center { h(indent) }
    it.body
  })
}

#set raw(theme: none)
#show raw: set text(size: 1.25em) // undoes Typst's 0.8 em
#show raw.where(block: true): set par(leading: single-gap, first-line-indent: 0pt)
#show raw.where(block: true): set block(spacing: 1em)

#show figure: set block(spacing: 1.2em)
#show figure: set par(leading: single-gap)
#show figure.caption: set text(hyphenate: false)
#show figure.caption.where(kind: table): set align(left)
#show figure.where(kind: table): it => {
  // The table starts at the left margin, under its caption.
  show align: aligned => aligned.body
  set align(left)
  it
}
#set table(inset: (x: 0.45em, y: 0.3em), stroke: 0.5pt)
#set table.hline(stroke: 0.5pt)

#let role-structural(body) = { show heading: set align(center); body }
#let role-statement(body) = body
#let role-text-output(body) = body
#let role-result(body) = body
#let role-label(body) = block(sticky: true, width: 100%, strong(body))
#let role-unfinished(body) = block(width: 100%, inset: 6pt, stroke: 0.5pt, breakable: false, body)

#let role-cover(body) = page(numbering: none, {
  set par(justify: false, first-line-indent: 0pt)
  set text(hyphenate: false)
  align(center, body)
})
#let role-cover-institution(body) = { block(body); v(2fr) }
#let role-cover-kind(body) = block(text(size: 14pt, strong(upper(body))))
#let role-cover-title(body) = block(text(size: 14pt, strong(body)))
#let role-cover-subject(body) = { block(body); v(1.5fr) }
#let role-cover-people(body) = block(width: 100%, inset: (left: 50%), below: 2em, align(left, body))
#let role-cover-year(body) = { v(1fr); block(body) }

#let role-contents-title(body) = {
  set par(first-line-indent: 0pt)
  block(width: 100%, below: 1.2em, align(center, strong(upper(body))))
}
#let role-contents(body) = {
  body
  set par(justify: false, first-line-indent: 0pt)
  show outline.entry: set block(above: line-gap)
  outline(title: none, depth: 2, indent: 1em)
}

