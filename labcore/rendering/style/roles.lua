-- Maps each block's role (the class of its <div>) to a Typst function or a Word style.

local UNSTYLED_IN_DOCX = { cover = true, contents = true, result = true, ["code-with-output"] = true }

local function make_raw_typst(source) return pandoc.RawBlock("typst", source) end

-- Pandoc gives every code block the style of code, so text output becomes a paragraph.
local function convert_to_paragraph(text)
  local inlines = pandoc.List()
  for line in (text .. "\n"):gmatch("(.-)\n") do
    inlines:extend({ pandoc.Str(line), pandoc.LineBreak() })
  end
  inlines:remove()
  return pandoc.Para(inlines)
end

-- No width is given, so that each column takes that of its content.
local function replace_alignment(tbl, from, to)
  tbl.colspecs = tbl.colspecs:map(function(column) return { column[1] == from and to or column[1] } end)
  return tbl
end

function Div(div)
  local role = div.classes[1]
  if not role then -- part of a result: its lines of text stay apart
    return div.content:map(function(block) return block.t == "Plain" and pandoc.Para(block.content) or block end)
  end
  if role == "text" then return div.content end
  if role == "result" then
    div = div:walk({ Table = function(tbl) return replace_alignment(tbl, pandoc.AlignLeft, pandoc.AlignRight) end })
  end
  if FORMAT == "typst" then
    return { make_raw_typst("#role-" .. role .. "[") } .. div.content .. { make_raw_typst("]") }
  end
  if UNSTYLED_IN_DOCX[role] then return div.content end
  if role == "text-output" then div.content = { convert_to_paragraph(div.content[1].text) } end
  if role == "new-page" then
    local empty = '<w:p><w:pPr><w:pageBreakBefore/><w:spacing w:after="0"/></w:pPr></w:p>'
    return { pandoc.RawBlock("openxml", empty) } .. div.content
  end
  if #div.content == 0 then div.content = { pandoc.Para(" ") } end
  return pandoc.Div(div.content, { ["custom-style"] = role })
end

-- An unnumbered section of a GOST report, such as the conclusions.
function Header(header)
  if not header.classes:includes("structural") then return end
  if FORMAT == "typst" then return { make_raw_typst("#role-structural["), header, make_raw_typst("]") } end
  local title = pandoc.Span(header.content, { id = header.identifier })
  return pandoc.Div(pandoc.Para(title), { ["custom-style"] = "heading-structural" })
end

function Table(tbl)
  return replace_alignment(tbl, pandoc.AlignDefault, pandoc.AlignLeft)
end

-- Older versions of pandoc leave -- for Typst to turn into a dash. A zero-width space prevents it.
function Str(word)
  if FORMAT == "typst" and word.text:find("%-%-") then return pandoc.Str((word.text:gsub("%-", "-\u{200b}"))) end
end

-- Unlike TeX, Typst puts a space after a decimal comma, and none between the columns of `cases`.
function Math(formula)
  if FORMAT ~= "typst" then return end
  formula.text = (" " .. formula.text)
    :gsub("([^%^_%d])(%d+){,}(%d+)", "%1{\\text{%2,%3}}")
    :gsub("\\begin{cases}.-\\end{cases}", function(cases) return (cases:gsub("([^\\])&", "%1&\\quad ")) end)
  return formula
end
