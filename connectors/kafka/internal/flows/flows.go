// Package flows has the dataflows that the Kafka connector's tests run.
package flows

//go:generate go tool dfgen
