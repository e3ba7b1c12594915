//go:build !race

package durable

const raced = false
