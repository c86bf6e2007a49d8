package collide_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"time"

	"collide"
	pb "collide/collidepb"
)

// A tick moves the players, records a frame and judges a shot, in one round trip.
func Example() {
	const ann, bob, floor, soldier = 1, 2, 3, 1
	ctx := context.Background()
	world, err := collide.Dial(ctx, "", &collide.Options{Name: "match-7"})
	if err != nil {
		log.Fatal(err)
	}
	defer world.Drop(ctx)

	world.PutShape(soldier, collide.Circle(0, -14, 6).Named("head").And(collide.Capsule(0, 0, 0, 8, 8)))
	world.Put(&pb.Body{Id: ann, Shape: soldier})
	world.Put(&pb.Body{Id: bob, Shape: soldier, Pose: &pb.Pose{X: 200}})
	world.Put(&pb.Body{Id: floor, Parts: collide.Tiles(64, "####"), Pose: &pb.Pose{Y: 56}, Fixed: true})
	world.Step(&pb.Step{When: collide.Time(0)})

	world.SetPosition(ann, 0, 1)
	move := world.Move(&pb.Move{Probe: &pb.Probe{Body: bob}, Delta: collide.XY(0, 100), Apply: true})
	world.Step(&pb.Step{When: collide.Time(1)})
	claim := world.CheckShot(&pb.CheckShot{
		Shooter: ann, Target: bob, Start: collide.XY(0, -14), End: collide.XY(300, -14),
		At: &pb.Moment{Time: 0},
	})

	moved, err := move.Wait(ctx) // the round trip
	if err != nil {
		log.Fatal(err)
	}
	shot, err := claim.Wait(ctx) // already answered
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(moved.Position.Y, moved.Hits[0].Body)
	fmt.Println(shot.Verdict, shot.Hit.Feature.Name)
	// Output:
	// 40 3
	// VERDICT_HIT head
}

// A match's loop bounds each tick, and goes on through a server that is away for a while.
func Example_matchLoop() {
	world, err := collide.Dial(context.Background(), "", &collide.Options{
		Name:    "match-8",
		OnReset: func() { log.Print("the history is gone, so shots in flight cannot be judged") },
	})
	if err != nil {
		log.Fatal(err)
	}
	defer world.Close()
	world.Put(&pb.Body{Id: 1, Parts: collide.Circle(0, 0, 5)})
	world.Put(&pb.Body{Id: 2, Parts: collide.Rect(20, -9, 9, 18), Sensor: true, Label: "goal"})

	for tick := 0.0; tick < 5; tick++ {
		world.SetPosition(1, 10*tick, 0)
		ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
		step, err := world.Step(&pb.Step{When: collide.Time(tick), Contacts: &pb.ContactOptions{}}).Wait(ctx)
		cancel()
		if errors.Is(err, collide.ErrReplaced) {
			return // Another game server has the match now.
		} else if err != nil {
			log.Print(err)
			continue
		}
		for _, contact := range step.Contacts.Contacts {
			if contact.Began {
				fmt.Println(tick, "enters", world.Body(contact.B).Label)
			}
		}
		for _, pair := range step.Ended {
			fmt.Println(tick, "leaves", world.Body(pair.B).Label)
		}
	}
	// Output:
	// 2 enters goal
	// 4 leaves goal
}

// A change that the server refuses fails the calls that travel with it, and is taken back.
func ExampleError() {
	ctx := context.Background()
	world, err := collide.Dial(ctx, "", nil)
	if err != nil {
		log.Fatal(err)
	}
	defer world.Close()

	world.Put(&pb.Body{Id: 7, Parts: collide.Circle(0, 0, -1)})
	var refusal *collide.Error
	if errors.As(world.Flush(ctx), &refusal) {
		fmt.Println(refusal.Body, refusal.Field, errors.Is(refusal, collide.ErrInvalid))
	}
	fmt.Println(world.Body(7) == nil, world.Flush(ctx))
	// Output:
	// 7 put_bodies.bodies[0].parts[0].circle.radius true
	// true <nil>
}

func ExampleWorld_EditMask() {
	ctx := context.Background()
	world, err := collide.Dial(ctx, "", nil)
	if err != nil {
		log.Fatal(err)
	}
	defer world.Close()

	world.Put(&pb.Body{Id: 1, Parts: collide.Tiles(10, "###", "###", "###"), Fixed: true})
	world.EditMask(&pb.EditMask{
		Body: 1,
		With: &pb.EditMask_Brush{Brush: &pb.Probe{Parts: collide.Circle(15, 5, 4)}},
	})
	hits, err := world.Raycast(&pb.Raycast{Start: collide.XY(15, -10), End: collide.XY(15, 30)}).Wait(ctx)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(hits.Hits[0].Point.Y)
	// Output: 10
}

// A bot reads a match, and predicts in a copy of its own.
func ExampleWorld_Share() {
	ctx := context.Background()
	dial := func(options *collide.Options) *collide.World {
		world, err := collide.Dial(ctx, "", options)
		if err != nil {
			log.Fatal(err)
		}
		return world
	}
	game := dial(&collide.Options{Name: "match-9"})
	defer game.Close()
	game.Put(&pb.Body{Id: 1, Parts: collide.Circle(0, 0, 5)})
	game.Put(&pb.Body{Id: 2, Parts: collide.Rect(30, -9, 9, 18), Fixed: true})
	if _, err := game.Step(nil).Wait(ctx); err != nil {
		log.Fatal(err)
	}

	bot, private := dial(&collide.Options{Name: "match-9", ReadOnly: true}), dial(nil)
	defer bot.Close()
	defer private.Close()
	bot.AwaitFrame(nil)
	update, err := bot.Share(nil).Wait(ctx)
	if err != nil {
		log.Fatal(err)
	}
	private.Apply(update.Scene)
	move := private.Move(&pb.Move{Probe: &pb.Probe{Body: 1}, Delta: collide.XY(99, 0), Apply: true})
	private.Rollback()
	moved, err := move.Wait(ctx)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(moved.Position.X)
	// Output: 25
}
