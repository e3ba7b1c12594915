package main

import (
	"fmt"
	"html"
	"math"
	"slices"
)

// The chart's measures, in pixels. Its scale is logarithmic, so that a loss is as long as a win by the same factor.
const (
	labelWidth   = 250
	panelWidth   = 340
	panelMargin  = 44 // Room for the figure at the end of a bar.
	headHeight   = 78
	barPitch     = 15
	sectionPitch = 28

	winColour, lossColour, gridColour = "#2166ac", "#d6491f", "#d8d8d8"
)

// bar is a line of the chart, with a speed-up for each worker count.
type bar struct {
	label    string
	speedUps []float64
}

type section struct {
	title string
	bars  []bar
}

// sections has one for each peer with a column, and one for the others.
func (r results) sections() []section {
	var sections []section
	add := func(title, label string, speedUp func(workers int) float64) {
		b := bar{label: label}
		for _, workers := range r.workerCounts() {
			b.speedUps = append(b.speedUps, speedUp(workers))
		}
		i := slices.IndexFunc(sections, func(s section) bool { return s.title == title })
		if slices.ContainsFunc(b.speedUps, func(x float64) bool { return !math.IsNaN(x) }) &&
			!slices.ContainsFunc(sections[i].bars, func(other bar) bool { return other.label == label }) {
			sections[i].bars = append(sections[i].bars, b)
		}
	}
	const others = "other peers"
	for _, peer := range r.Columns[1:] {
		sections = append(sections, section{title: peer})
		add(peer, meanName, func(workers int) float64 { return r.meanSpeedUp(workers, peer) })
	}
	sections = append(sections, section{title: others})
	for _, row := range r.Rows {
		for _, f := range row.Figures {
			speedUp := func(workers int) float64 { return r.speedUp(row.Name, workers, f.Entrant) }
			if i := slices.Index(r.Columns, f.Entrant); i > 0 {
				add(f.Entrant, row.Name, speedUp)
			} else if i < 0 {
				add(others, f.Entrant+", "+row.Name, speedUp)
			}
		}
	}
	return slices.DeleteFunc(sections, func(s section) bool { return s.bars == nil })
}

// canvas is an SVG document in the making.
type canvas struct {
	svg       []byte
	low, high float64 // The powers of ten at the ends of a panel.
}

func (c *canvas) add(format string, args ...any) { c.svg = fmt.Appendf(c.svg, format+"\n", args...) }

func (c *canvas) text(x, y float64, attributes, text string) {
	c.add(`<text x="%.1f" y="%.1f" %s>%s</text>`, x, y, attributes, html.EscapeString(text))
}

func (c *canvas) x(panel int, ratio float64) float64 {
	return labelWidth + float64(panel)*panelWidth + panelMargin + (math.Log10(ratio)-c.low)/(c.high-c.low)*(panelWidth-2*panelMargin)
}

func (r results) chart() []byte {
	sections, counts := r.sections(), r.workerCounts()
	c, height := canvas{low: -1, high: 1}, float64(headHeight+barPitch)
	for _, s := range sections {
		height += float64(sectionPitch + barPitch*len(s.bars))
		for _, b := range s.bars {
			for _, ratio := range b.speedUps {
				if !math.IsNaN(ratio) {
					c.low, c.high = min(c.low, math.Log10(ratio)), max(c.high, math.Log10(ratio))
				}
			}
		}
	}
	c.add(`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%.0f" viewBox="0 0 %[1]d %.0[2]f" font-family="sans-serif" font-size="11" fill="#222">`,
		labelWidth+panelWidth*len(counts), height)
	c.add(`<rect width="100%%" height="100%%" fill="white"/>`)
	c.text(12, 22, `font-size="15" font-weight="bold"`, "How many times as fast dfgen is")
	c.text(12, 39, `fill="#555"`, "The peer's time divided by dfgen's, on a logarithmic scale. Bars to the left of 1x are losses.")
	for panel, workers := range counts {
		c.axis(panel, workers, height)
	}
	y := float64(headHeight)
	for _, s := range sections {
		y += sectionPitch
		c.text(12, y-7, `font-size="13" font-weight="bold"`, "Against "+s.title)
		for _, b := range s.bars {
			c.bar(b, y)
			y += barPitch
		}
	}
	c.add("</svg>")
	return c.svg
}

func (c *canvas) axis(panel, workers int, height float64) {
	title := fmt.Sprintf("%d workers", workers)
	if workers == 1 {
		title = "1 worker"
	}
	c.text(c.x(panel, 1), headHeight-14, `text-anchor="middle" font-size="13" font-weight="bold"`, title)
	for power := math.Ceil(c.low); power <= c.high; power++ {
		ratio, colour := math.Pow(10, power), gridColour
		if power == 0 {
			colour = "#222"
		}
		c.text(c.x(panel, ratio), headHeight+4, `text-anchor="middle" fill="#555"`, fmt.Sprintf("%gx", ratio))
		c.add(`<path d="M%.1f %dV%.0f" stroke="%s"/>`, c.x(panel, ratio), headHeight+9, height-barPitch/2, colour)
	}
}

func (c *canvas) bar(b bar, y float64) {
	weight := "normal"
	if b.label == meanName {
		weight = "bold"
	}
	baseline := y + barPitch - 5
	c.text(labelWidth, baseline, `text-anchor="end" font-weight="`+weight+`"`, b.label)
	for panel, ratio := range b.speedUps {
		if math.IsNaN(ratio) {
			continue
		}
		from, to := c.x(panel, 1), c.x(panel, ratio)
		colour, anchor, gap := winColour, "start", 4.0
		if ratio < 1 {
			colour, anchor, gap = lossColour, "end", -4
		}
		c.add(`<rect x="%.1f" y="%.1f" width="%.1f" height="%d" fill="%s"/>`, min(from, to), y, math.Abs(to-from), barPitch-3, colour)
		c.text(to+gap, baseline, fmt.Sprintf(`text-anchor="%s" fill="%s" font-weight="%s"`, anchor, colour, weight), digits(ratio)+"x")
	}
}
