// Drives the Go library for the conformance suite; ../../README.md has the rules.
package main

import (
	"bufio"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"log"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"collide"
	pb "collide/collidepb"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
)

var ctx = context.Background()

type client struct {
	*collide.World
	resets int
}

func main() {
	clients := map[string]*client{}
	lines := bufio.NewScanner(os.Stdin)
	lines.Buffer(nil, math.MaxInt32)
	for lines.Scan() {
		verb, rest, _ := strings.Cut(lines.Text(), " ")
		name, rest, _ := strings.Cut(rest, " ")
		if verb == "open" {
			clients[name] = new(client)
		}
		c := clients[name]
		results, err := c.do(verb, rest)
		fmt.Printf("%d %x\n", c.resets, must(proto.Marshal(&pb.Response{Results: results, Error: wire(err)})))
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func (c *client) do(verb, rest string) (results []*pb.Result, err error) {
	switch verb {
	case "open":
		err = c.open(strings.Fields(rest))
	case "run", "queue":
		request := new(pb.Request)
		must(request, proto.Unmarshal(must(hex.DecodeString(rest)), request))
		return c.run(request.Commands, verb == "run")
	case "pose":
		id, found := uint32(must(strconv.ParseUint(rest, 10, 32))), new(pb.Bodies)
		if x, y, ok := c.Position(id); ok {
			found.Bodies = []*pb.Body{{Id: id, Pose: &pb.Pose{X: x, Y: y, Angle: c.Body(id).GetPose().GetAngle()}}}
		}
		results = []*pb.Result{{Result: &pb.Result_Bodies{Bodies: found}}}
	case "load":
		_, err = c.Load(ctx, rest)
	case "apply":
		_, err = c.Apply(must(hex.DecodeString(rest))).Wait(ctx)
	case "token":
		c.SetToken(rest)
	case "close":
		err = c.Close()
	default:
		log.Fatalf("there is no verb %q", verb)
	}
	return results, err
}

func (c *client) open(settings []string) (err error) {
	given := map[string]string{}
	for _, setting := range settings {
		key, value, _ := strings.Cut(setting, "=")
		given[key] = value
	}
	duration := func(key string) time.Duration {
		if given[key] == "" {
			return 0
		}
		return max(must(time.ParseDuration(given[key]+"s")), 1)
	}
	c.World, err = collide.Dial(ctx, given["address"], &collide.Options{
		Name:     given["world"],
		Token:    given["token"],
		CopyOf:   given["copy_of"],
		ReadOnly: given["read_only"] == "1",
		TakeOver: given["take_over"] == "1",
		Timeout:  duration("timeout"),
		Patience: duration("patience"),
		OnReset:  func() { c.resets++ },
	})
	return err
}

func (c *client) run(commands []*pb.Command, send bool) (results []*pb.Result, err error) {
	var answers []func() *pb.Result
	var rollbacks []*collide.Call[*pb.Stepped]
	for _, command := range commands {
		if answer := c.call(command); answer != nil {
			answers = append(answers, answer)
		} else if command.GetRollback() != nil {
			rollbacks = append(rollbacks, c.Rollback())
		} else if command.GetDrop() != nil {
			err, send = c.Drop(ctx), false
		} else if err := c.change(command); err != nil {
			return nil, err
		}
	}
	if send {
		err = c.Flush(ctx)
	}
	for _, rollback := range rollbacks {
		_, failure := rollback.Wait(ctx)
		err = errors.Join(err, failure)
	}
	for _, answer := range answers {
		results = append(results, answer())
	}
	return results, err
}

func (c *client) change(command *pb.Command) error {
	var errs []error
	switch given := command.Command.(type) {
	case *pb.Command_PutShapes:
		for _, shape := range given.PutShapes.Shapes {
			errs = append(errs, c.PutShape(shape.Id, shape.Parts))
		}
	case *pb.Command_RemoveShapes:
		for _, id := range given.RemoveShapes.Ids {
			errs = append(errs, c.RemoveShape(id))
		}
	case *pb.Command_PutBodies:
		for _, body := range given.PutBodies.Bodies {
			errs = append(errs, c.Put(body))
		}
	case *pb.Command_RemoveBodies:
		for _, id := range given.RemoveBodies.Ids {
			errs = append(errs, c.Remove(id))
		}
	case *pb.Command_SetPoses:
		for i := range given.SetPoses.Ids {
			errs = append(errs, c.setPose(given.SetPoses, i)...)
		}
	case *pb.Command_SetLayers:
		return c.SetLayers(given.SetLayers)
	case *pb.Command_Configure:
		return c.Configure(given.Configure)
	case *pb.Command_Clear:
		return c.Clear()
	default:
		log.Fatalf("there is no call for %v", command)
	}
	return errors.Join(errs...)
}

func (c *client) setPose(p *pb.SetPoses, i int) (errs []error) {
	id := p.Ids[i]
	if slices.Contains(p.Teleported, id) {
		errs = append(errs, c.Teleport(id, p.X[i], p.Y[i]))
	} else if len(p.X)+len(p.Y) > 0 {
		x, y, _ := c.Position(id)
		if len(p.X) > 0 {
			x = p.X[i]
		}
		if len(p.Y) > 0 {
			y = p.Y[i]
		}
		errs = append(errs, c.SetPosition(id, x, y))
	}
	if len(p.Angle) > 0 {
		errs = append(errs, c.SetAngle(id, p.Angle[i]))
	}
	if len(p.FlipX) > 0 {
		errs = append(errs, c.SetFlipX(id, p.FlipX[i]))
	}
	if len(p.Shape) > 0 {
		errs = append(errs, c.SetShape(id, p.Shape[i]))
	}
	return errs
}

// call queues a step, an edit or a query. For any other command it returns nil.
func (c *client) call(command *pb.Command) func() *pb.Result {
	switch given := command.Command.(type) {
	case *pb.Command_Step:
		return answer(c.Step(given.Step))
	case *pb.Command_EditMask:
		return answer(c.EditMask(given.EditMask))
	case *pb.Command_FindContacts:
		return answer(c.FindContacts(given.FindContacts))
	case *pb.Command_TestPair:
		return answer(c.TestPair(given.TestPair))
	case *pb.Command_Overlap:
		return answer(c.Overlap(given.Overlap))
	case *pb.Command_Nearest:
		return answer(c.Nearest(given.Nearest))
	case *pb.Command_Raycast:
		return answer(c.Raycast(given.Raycast))
	case *pb.Command_Raycasts:
		return answer(c.Raycasts(given.Raycasts))
	case *pb.Command_Sweep:
		return answer(c.Sweep(given.Sweep))
	case *pb.Command_Move:
		return answer(c.Move(given.Move))
	case *pb.Command_Moves:
		return answer(c.Moves(given.Moves))
	case *pb.Command_CheckShot:
		return answer(c.CheckShot(given.CheckShot))
	case *pb.Command_Look:
		return answer(c.Look(given.Look))
	case *pb.Command_VisibleArea:
		return answer(c.VisibleArea(given.VisibleArea))
	case *pb.Command_GetBodies:
		return answer(c.GetBodies(given.GetBodies))
	case *pb.Command_GetShapes:
		return answer(c.GetShapes(given.GetShapes))
	case *pb.Command_AwaitFrame:
		return answer(c.AwaitFrame(given.AwaitFrame))
	case *pb.Command_Draw:
		return answer(c.Draw(given.Draw))
	case *pb.Command_Save:
		return answer(c.Save(given.Save))
	case *pb.Command_Share:
		return answer(c.Share(given.Share))
	case *pb.Command_Describe:
		return answer(c.Describe())
	case *pb.Command_ListWorlds:
		return answer(c.ListWorlds())
	}
	return nil
}

// answer returns what waits for a call, and puts its outcome in the field of a Result that has its type.
func answer[T proto.Message](call *collide.Call[T]) func() *pb.Result {
	return func() *pb.Result {
		value, err := call.Wait(ctx)
		if err != nil {
			return &pb.Result{Result: &pb.Result_Error{Error: wire(err)}}
		}
		result := new(pb.Result)
		fields := result.ProtoReflect().Descriptor().Fields()
		for i := 0; i < fields.Len(); i++ {
			if field := fields.Get(i); field.Message() == value.ProtoReflect().Descriptor() {
				result.ProtoReflect().Set(field, protoreflect.ValueOfMessage(value.ProtoReflect()))
			}
		}
		return result
	}
}

func wire(err error) *pb.Error {
	var failure *collide.Error
	switch {
	case err == nil:
		return nil
	case errors.Is(err, collide.ErrLost) || errors.Is(err, collide.ErrUnreachable):
		return &pb.Error{Code: pb.Code_CODE_UNAVAILABLE, Message: err.Error()}
	case errors.Is(err, os.ErrNotExist) && !errors.As(err, &failure):
		return &pb.Error{Code: pb.Code_CODE_NOT_FOUND, Message: err.Error()}
	case !errors.As(err, &failure):
		return &pb.Error{Message: err.Error()}
	}
	e := &pb.Error{Code: failure.Code, Message: err.Error()}
	if id := max(failure.Body, failure.Shape); id != 0 {
		e.Entry = &pb.Error_Index{Index: id}
	}
	return e
}
