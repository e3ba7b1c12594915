package durable

import "context"

type (
	place struct {
		City string
		Zone int32
	}
	visit struct {
		Place place
		Pages int
	}
	summary struct{ visits, pages int }
)

func visitOf(e event) visit { return visit{place{string(rune('a' + e.Key%3)), int32(e.Key % 2)}, e.ID} }

func (s *summary) add(v visit) { s.visits, s.pages = s.visits+1, s.pages+v.Pages }

// These have fields added, reordered and widened.
type (
	laterPlace struct {
		Zone    int64
		Country string
		City    string
	}
	laterVisit struct {
		Pages int
		Note  string
		Place laterPlace
	}
	laterSummary struct {
		pages  int
		notes  []string
		visits int
	}
)

func laterVisitOf(e event) laterVisit {
	v := visitOf(e)
	return laterVisit{Place: laterPlace{City: v.Place.City, Zone: int64(v.Place.Zone)}, Pages: v.Pages}
}

func (s *laterSummary) add(v laterVisit) {
	if s.visits, s.pages = s.visits+1, s.pages+v.Pages; v.Note != "" {
		s.notes = append(s.notes, v.Note)
	}
}

// shortSummary has lost a field.
type shortSummary struct{ visits int }

func (s *shortSummary) add(visit) { s.visits++ }

// gate is a step that may block.
type gate = func(context.Context, int)
