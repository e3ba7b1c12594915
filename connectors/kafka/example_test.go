package kafka_test

import (
	"fmt"

	"github.com/dfgen/dfgen/connectors/kafka"
)

func ExampleJSON() {
	type Order struct{ Cents int }
	order, err := kafka.JSON[Order](kafka.Message{Value: []byte(`{"cents": 250}`)})
	fmt.Println(order, err)

	_, err = kafka.JSON[Order](kafka.Message{Topic: "orders", Partition: 3, Offset: 17, Value: []byte(`{"cents":`)})
	fmt.Printf("%.19s\n", err)
	// Output:
	// {250} <nil>
	// orders/3, offset 17
}

func ExampleToJSON() {
	message, err := kafka.ToJSON("north", map[string]int{"orders": 2, "cents": 250})
	fmt.Printf("%s %s %v\n", message.Key, message.Value, err)
	// Output: north {"cents":250,"orders":2} <nil>
}
