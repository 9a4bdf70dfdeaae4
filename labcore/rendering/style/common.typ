// What every page style shares. A page.typ follows it, and then pandoc's text, which calls a
// role-… function for each block's role.

#let horizontalrule = line(length: 100%, stroke: 0.4pt + luma(170))
#let horizontalRule = horizontalrule
#let divider() = horizontalrule

#set document(title: sys.inputs.title, author: sys.inputs.author)
#set text(lang: sys.inputs.language)
#set smartquote(enabled: false)

// Content that cannot wrap is scaled down to the text width.
#let scale-to-width(body) = layout(region => {
  let natural-width = measure(body).width
  if natural-width <= region.width { body } else { scale(region.width / natural-width * 100%, reflow: true, box(width: natural-width, body)) }
})
#show math.equation.where(block: true): it => block(width: 100%, align(center, scale-to-width(it)))
// Libertinus and STIXGeneral set a hat too low on a capital, as in Σ̂.
#show regex("\p{Lu}\x{302}"): set text(font: "DejaVu Serif", size: 0.88em)
#show regex("\S{45,}"): it => it.text.clusters().join(sym.zws)

#show raw: set text(font: ("DejaVu Sans Mono", "DejaVu Sans"))
#show raw.where(block: true): set par(justify: false)

// Captions already contain their numbers.
#set figure(numbering: none, gap: 0.7em)
#show figure.caption: set par(justify: false)
#show figure.where(kind: table): set figure.caption(position: top)
#show figure.where(kind: table): it => layout(region => {
  let is-long = measure(it.body, width: region.width).height > 90mm
  block(width: 100%, breakable: is-long, {
    if it.caption != none { block(width: 100%, sticky: true, below: 0.6em, it.caption) }
    it.body
  })
})
#show figure.where(kind: table): set block(breakable: true)
#show table: set text(hyphenate: false)
#show table: set par(justify: false)
// Code in a narrow column may break before a capital, a dot or a bracket.
#show table: it => {
  show raw: code => if code.text.match(regex("\\S{18}")) == none { code } else {
    show regex("[a-z][A-Z.(]"): pair => pair.text.clusters().join(sym.zws)
    code
  }
  it
}
// A table of many columns gets smaller type, and may break names such as bill_length.
#show table: it => if it.columns.len() < 8 { it } else {
  layout(region => {
    let min-scale = if it.columns.len() < 16 { 5.5pt / text.size } else { 0 }
    set text(size: 1em * calc.clamp(region.width / measure(it).width, min-scale, 1))
    show table.cell: set text(weight: "regular")
    show "_": "_" + sym.zws
    it
  })
}

#let role-new-page(body) = { pagebreak(weak: true); body }
#let role-code-with-output(body) = block(sticky: true, width: 100%, body)
#let role-entry-1(body) = none
#let role-entry-2(body) = none

