package picture

import "unicode"

// Sizes, in pixels. The font is monospaced, so that text can be measured without it.
const (
	callSize    = 13
	captionSize = 11
	lineSpacing = 4
	emPerColumn = 0.605

	cardPadding  = 10
	stepPadding  = 5
	framePadding = 16
	labelOffset  = 6
	arrowLength  = 7
	turnDepth    = 18
)

func (c caption) size() float64 {
	if c.class == "call" {
		return callSize
	}
	return captionSize
}

func (c caption) width() float64 {
	columns := 0.0
	for _, r := range c.text {
		if columns++; r >= 0x1100 && !unicode.In(r, unicode.Latin, unicode.Greek, unicode.Sm, unicode.Po) {
			columns++ // ideographs and emoji are twice as wide, and too much room does no harm
		}
	}
	return columns * emPerColumn * c.size()
}

func measure(captions []caption) (width, height float64) {
	for _, c := range captions {
		width, height = max(width, c.width()), height+c.size()+lineSpacing
	}
	return width, height
}

func (s Step) size() (width, height float64) {
	width, height = measure(s.captions())
	if s.Blanks > 0 {
		width, height = max(width, BlankColumns*emPerColumn*captionSize), height+float64(s.Blanks)*(captionSize+lineSpacing)
	}
	return width + 2*cardPadding, height + 2*stepPadding
}

func (c Chain) size() (width, height float64) {
	for _, step := range c.Steps {
		w, h := step.size()
		width, height = max(width, w), height+h
	}
	return width, height
}

func (g Group) title() caption { return caption{"title", shorten(g.Label)} }
