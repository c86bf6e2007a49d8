// Times ticks through the Go library; rows/clients.c has the rules.
package main

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"log"
	"os"
	"time"

	"collide"
	pb "collide/collidepb"
)

const count = 1000

type frame struct{ X, Y [count]float64 }

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func main() {
	ctx := context.Background()
	data, err := os.ReadFile(os.Args[2])
	check(err)
	frames := make([]frame, len(data)/binary.Size(frame{}))
	check(binary.Read(bytes.NewReader(data), binary.NativeEndian, frames))

	world, err := collide.Dial(ctx, os.Args[1], nil)
	check(err)
	defer world.Close()
	check(world.PutShape(1, collide.Circle(0, 0, 8)))
	for id := uint32(1); id <= count; id++ {
		check(world.Put(&pb.Body{Id: id, Shape: 1}))
	}

	step := &pb.Step{Contacts: &pb.ContactOptions{Packed: true}}
	for played, ticks := 0, 0; ; {
		if _, err := fmt.Scan(&ticks); err != nil {
			return
		}
		start, found := time.Now(), 0
		for ; ticks > 0; ticks, played = ticks-1, played+1 {
			frame := &frames[played%len(frames)]
			for i := range frame.X {
				check(world.SetPosition(uint32(i+1), frame.X[i], frame.Y[i]))
			}
			stepped, err := world.Step(step).Wait(ctx)
			check(err)
			found += len(stepped.Contacts.Packed.A)
		}
		fmt.Println(time.Since(start).Seconds(), found)
	}
}
