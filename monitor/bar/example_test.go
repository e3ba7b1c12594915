package bar_test

import (
	"context"
	"fmt"

	"github.com/dfgen/dfgen/generated_test/watching"
	"github.com/dfgen/dfgen/monitor/bar"
)

func ExampleShow() {
	countdown := watching.Rounds([]int{3, 5}, func(n int) int { return n - 1 })
	fmt.Println(countdown.Run(context.Background(), bar.Show()))
	// Output: <nil>
}
