package cell

// Style is how a column writes what could be read in two ways. It is that of the
// column's first value that can be read in only one. If there is none, it is the
// style on which the other columns agree.
type Style uint8

// The styles.
const (
	Unsettled Style = iota
	Point
	Comma
	DayFirst
	MonthFirst
)

type family uint8

const (
	numbers family = iota
	dates
)

type column struct {
	*Parser
	index  int
	family family
	style  Style
	last   isoDate
}

func (p *Parser) newColumn(family family, given Style) *column {
	c := &column{Parser: p, index: len(p.columns), family: family, style: given}
	p.columns = append(p.columns, c)
	return c
}

// settle is called with the style that a value shows, or Unsettled if it could have either.
func (c *column) settle(shown Style) (err error) {
	switch {
	case c.style != Unsettled:
	case c.Survey != nil:
		c.style, err = c.Survey(c.index)
	case shown != Unsettled:
		c.style = shown
	case !c.Surveying:
		c.style = c.Agreed(c.index)
	}
	return err
}

// Agreed gives a column's style, or else the one that those of its kind agree on.
func (p *Parser) Agreed(index int) Style {
	agreed := p.columns[index].style
	if agreed != Unsettled {
		return agreed
	}
	for _, other := range p.columns {
		if other.family == p.columns[index].family && other.style != Unsettled {
			if agreed != Unsettled && agreed != other.style {
				return Unsettled
			}
			agreed = other.style
		}
	}
	return agreed
}

// Style gives what is known of a column.
func (p *Parser) Style(index int) Style { return p.columns[index].style }

// Columns gives the number of columns that can have a style.
func (p *Parser) Columns() int { return len(p.columns) }

// Learn gives a column that has no style the one that an earlier run found.
func (p *Parser) Learn(index int, style Style) {
	if c := p.columns[index]; c.style == Unsettled && (c.family == dates) == (style >= DayFirst) {
		c.style = style
	}
}
