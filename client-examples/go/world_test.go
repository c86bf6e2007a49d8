package collide

// What is particular to Go. The conformance suite covers what all the libraries promise.

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"math/rand"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"testing/fstest"
	"time"

	pb "collide/collidepb"
	"google.golang.org/protobuf/proto"
)

var ctx = context.Background()

// TestMain starts the collided on PATH, for the tests and the examples.
func TestMain(m *testing.M) {
	folder, err := os.MkdirTemp("", "collide")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(folder)
	address := "unix:" + filepath.Join(folder, "socket")
	server := exec.Command("collided", "--listen", address, "--http", "off")
	if err := server.Start(); err != nil {
		log.Fatal(err)
	}
	defer server.Wait()
	defer server.Process.Kill()
	os.Setenv("COLLIDE_SERVER", address)
	world, err := Dial(ctx, "", &Options{Wait: true, Patience: time.Minute})
	if err != nil {
		log.Panic(err)
	}
	world.Close()
	m.Run()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func dial(t testing.TB, options *Options) *World {
	world := must(Dial(ctx, "", options))
	t.Cleanup(func() { world.Close() })
	return world
}

func expect(t *testing.T, err error, targets ...error) {
	t.Helper()
	for _, target := range targets {
		if !errors.Is(err, target) {
			t.Fatalf("got %v, want %v", err, target)
		}
	}
}

// wire stands between a world and the server.
type wire struct {
	net.Conn
	sent   int
	cut    string // the next request is cut "before" or "after" the server has run it
	broken bool   // no connection can be made
}

func (w *wire) dial(ctx context.Context, network, address string) (conn net.Conn, err error) {
	if w.broken {
		return nil, net.ErrClosed
	}
	w.Conn, err = new(net.Dialer).DialContext(ctx, network, address)
	return w, err
}

func (w *wire) Write(p []byte) (n int, err error) {
	cut := w.cut
	if w.cut, w.sent = "", w.sent+len(p); cut != "before" {
		n, err = w.Conn.Write(p)
	}
	if cut == "after" {
		w.Conn.SetReadDeadline(time.Time{})
		w.Conn.Read(make([]byte, 1))
	}
	if cut != "" {
		w.Conn.Close()
	}
	return n, err
}

func TestAContextThatHasEndedSendsNothingAndKeepsTheChanges(t *testing.T) {
	link := new(wire)
	world := dial(t, &Options{Dialer: link.dial, OnReset: func() { t.Error("the world was reset") }})
	ended, cancel := context.WithCancel(ctx)
	cancel()
	link.sent = 0
	world.Put(&pb.Body{Id: 1, Parts: Circle(0, 0, 1)})
	_, err := world.Step(nil).Wait(ended)
	expect(t, err, context.Canceled)
	if link.sent != 0 {
		t.Errorf("%d bytes were sent", link.sent)
	}
	if info := must(world.Describe().Wait(ctx)).World; info.Bodies != 1 || info.Frames != 0 {
		t.Errorf("the world is %v", info)
	}
}

func TestADeadlineEndsAWaitAndTheNextCallReconnects(t *testing.T) {
	must(dial(t, &Options{Name: "deadline"}).Step(nil).Wait(ctx))
	reader := dial(t, &Options{Name: "deadline", ReadOnly: true})
	brief, cancel := context.WithTimeout(ctx, 20*time.Millisecond)
	defer cancel()
	_, err := reader.AwaitFrame(&pb.AwaitFrame{When: &pb.AwaitFrame_After{After: 9}, TimeoutSeconds: 1e9}).Wait(brief)
	expect(t, err, context.DeadlineExceeded)
	if frames := must(reader.Describe().Wait(ctx)).World.Frames; frames != 1 {
		t.Errorf("it sees %d frames", frames)
	}
}

func TestADeadlineEndsThePatience(t *testing.T) {
	link := &wire{}
	world := dial(t, &Options{Dialer: link.dial, Patience: time.Hour})
	link.cut, link.broken = "before", true
	_, err := world.Describe().Wait(ctx)
	expect(t, err, ErrLost)
	brief, cancel := context.WithTimeout(ctx, 20*time.Millisecond)
	defer cancel()
	expect(t, world.Flush(brief), ErrUnreachable, net.ErrClosed, context.DeadlineExceeded)
}

func TestCloseFailsWhatIsQueuedAndAllThatFollows(t *testing.T) {
	world := dial(t, nil)
	queued := world.Describe()
	world.Close()
	_, before := queued.Wait(ctx)
	_, after := world.Step(nil).Wait(ctx)
	for _, err := range []error{before, after, world.Flush(ctx), world.Remove(1), world.Drop(ctx)} {
		expect(t, err, ErrClosed)
	}
}

func TestAnAddressThatCannotWorkSaysSo(t *testing.T) {
	missing := "unix:" + filepath.Join(t.TempDir(), "none")
	for address, want := range map[string]error{"local:": ErrUnsupported, "7420": ErrInvalid, missing: ErrUnreachable} {
		_, err := Dial(ctx, address, nil)
		expect(t, err, want)
	}
}

func TestAMessageMayBeReusedAtOnce(t *testing.T) {
	world := dial(t, nil)
	body, ray := &pb.Body{Id: 1, Parts: Circle(10, 0, 1)}, &pb.Raycast{End: XY(100, 0)}
	world.Put(body)
	body.Parts[0].GetCircle().X = 50
	call := world.Raycast(ray)
	ray.End.X = 1
	if hits := must(call.Wait(ctx)).Hits; len(hits) != 1 || hits[0].Point.X != 9 {
		t.Errorf("it hit %v", hits)
	}
}

func TestPuttingTheSameAgainSendsNothing(t *testing.T) {
	link := new(wire)
	world := dial(t, &Options{Dialer: link.dial})
	for round := 0; round < 2; round++ {
		link.sent = 0
		world.PutShape(1, Rect(0, 0, 1, 1))
		world.Put(&pb.Body{Id: 1, Parts: Tiles(8, "#.#"), Layer: "walls", Pose: &pb.Pose{X: 3, Scale: 2}})
		world.Put(world.Body(1))
		world.SetPosition(1, 3, 0)
		if err := world.Flush(ctx); err != nil || (link.sent == 0) != (round == 1) {
			t.Errorf("round %d sent %d bytes: %v", round, link.sent, err)
		}
	}
}

func TestAStringThatIsNotUTF8IsRefusedLikeAnyOtherFault(t *testing.T) {
	world := dial(t, nil)
	world.Put(&pb.Body{Id: 1, Parts: Circle(0, 0, 1), Label: "\xe9"})
	world.Put(&pb.Body{Id: 2, Parts: Circle(0, 0, 1)})
	var refusal *Error
	if err := world.Flush(ctx); !errors.As(err, &refusal) || refusal.Body != 1 {
		t.Fatalf("got %v", err)
	}
	bad, good := world.Raycast(&pb.Raycast{Filter: &pb.Filter{Layers: []string{"\xe9"}}}), world.GetBodies(nil)
	_, err := bad.Wait(ctx)
	expect(t, err, ErrInvalid)
	if bodies := must(good.Wait(ctx)).Bodies; len(bodies) != 1 || bodies[0].Id != 2 {
		t.Errorf("the bodies are %v", bodies)
	}
}

func TestARefusedPutThatWasFirstCutOffLeavesTheBodyOfTheSource(t *testing.T) {
	source := dial(t, &Options{Name: "source"})
	source.Put(&pb.Body{Id: 1, Parts: Circle(0, 0, 1), Label: "crate"})
	must(source.Step(nil).Wait(ctx))
	link := new(wire)
	world := dial(t, &Options{Name: "copy", CopyOf: "source", Dialer: link.dial})
	world.Put(&pb.Body{Id: 1, Parts: Circle(0, 0, -1)})
	link.cut = "after"
	expect(t, world.Flush(ctx), ErrLost)
	expect(t, world.Flush(ctx), ErrInvalid)
	if bodies := must(world.GetBodies(nil).Wait(ctx)).Bodies; len(bodies) != 1 || bodies[0].Label != "crate" {
		t.Errorf("the bodies are %v", bodies)
	}
}

func TestARespawnIsReportedThoughTheStepAfterItWasLost(t *testing.T) {
	link := new(wire)
	world := dial(t, &Options{Name: "respawn", Dialer: link.dial})
	step := &pb.Step{Contacts: &pb.ContactOptions{}}
	for id := uint32(1); id <= 3; id++ {
		world.Put(&pb.Body{Id: id, Parts: Circle(1.5*float64(id), 0, 1)})
	}
	must(world.Step(step).Wait(ctx))
	world.Remove(3)
	world.Put(&pb.Body{Id: 3, Parts: Circle(4.5, 0, 1)})
	expect(t, world.Flush(ctx), nil)
	link.cut = "after"
	_, err := world.Step(step).Wait(ctx)
	expect(t, err, ErrLost)
	got := must(world.Step(step).Wait(ctx))
	if c := got.Contacts.Contacts; len(c) != 2 || c[0].Began || !c[1].Began || len(got.Ended) != 1 || got.Ended[0].B != 3 {
		t.Errorf("the step gave %v", got)
	}
}

func TestASceneReadsItsFilesThroughAFileSystem(t *testing.T) {
	files := fstest.MapFS{"a.png": {Data: []byte("pixels")}}
	scene := func(name string) []byte {
		return fmt.Appendf(nil, `{"commands": [{"put_bodies": {"bodies": [
			{"label": "@a.png", "parts": [{"mask": {"png": {"data": "@%s"}}}]}]}}]}`, name)
	}
	body := must(ParseScene(scene("a.png"), files.ReadFile)).Commands[0].GetPutBodies().Bodies[0]
	if body.Label != "@a.png" || string(body.Parts[0].GetMask().GetPng().Data) != "pixels" {
		t.Errorf("the body is %v", body)
	}
	_, err := ParseScene(scene("b.png"), files.ReadFile)
	expect(t, err, ErrInvalid, fs.ErrNotExist)
	_, err = ParseScene(scene("a.png"), nil)
	expect(t, err, ErrInvalid)
}

func TestAnIDSetJoinsNeighbours(t *testing.T) {
	var set idSet
	for _, id := range []uint32{5, 1<<32 - 1, 3, 1, 4, 4, 1<<32 - 2} {
		set.add(id)
	}
	if want := []uint32{1, 3, 4, 5, 1<<32 - 2, 1<<32 - 1}; len(set) != 3 || !slices.Equal(set.list(), want) || set.has(2) {
		t.Errorf("the set is %v", set)
	}
}

// randomCommand returns a change, an applied move or an edit among a few bodies and shapes.
func randomCommand(r *rand.Rand) *pb.Command {
	id, shape, x := uint32(1+r.Intn(5)), uint32(1+r.Intn(2)), float64(r.Intn(6))
	mask := Tiles(1, []string{"####", "#.##", "##.#"}[r.Intn(3)], "####")
	poses := &pb.SetPoses{Ids: []uint32{id}}
	switch r.Intn(11) {
	case 0:
		return putCommand(&pb.Body{Id: id, Parts: mask, Pose: &pb.Pose{X: x, Scale: float64(r.Intn(3))}})
	case 1:
		return putCommand(&pb.Body{Id: id, Shape: shape})
	case 2:
		return putCommand(&pb.Body{Id: id, KeepShape: true, Group: shape})
	case 3:
		return &pb.Command{Command: &pb.Command_RemoveBodies{RemoveBodies: &pb.RemoveBodies{Ids: poses.Ids}}}
	case 4:
		return shapeCommand(&pb.Shape{Id: shape, Parts: mask})
	case 5, 6:
		brush := &pb.EditMask_Brush{Brush: &pb.Probe{Parts: Rect(x, -99, 1, 198)}}
		return &pb.Command{Command: &pb.Command_EditMask{EditMask: &pb.EditMask{Body: id, With: brush, Fill: r.Intn(2) == 0}}}
	case 7:
		move := &pb.Move{Probe: &pb.Probe{Body: id}, Delta: XY(0, x), Apply: true, Filter: &pb.Filter{Layers: []string{"none"}}}
		return &pb.Command{Command: &pb.Command_Move{Move: move}}
	case 8:
		poses.Shape = []uint32{shape}
	case 9:
		poses.FlipX = []bool{x > 2}
	default:
		poses.X, poses.Y = []float64{x}, []float64{0}
	}
	return &pb.Command{Command: &pb.Command_SetPoses{SetPoses: poses}}
}

// A twin world gets the same commands over a bare connection, but no move or edit that failed.
func TestAWorldEqualsItsTwinThroughRandomCuts(t *testing.T) {
	level := dial(t, &Options{Name: "level"})
	furnish := func(world *World) {
		world.SetLayers(&pb.SetLayers{Names: []string{"none"}})
		world.PutShape(1, Tiles(1, "#.#.", "####"))
		world.PutShape(2, Tiles(1, ".#.#", "####"))
		world.Put(&pb.Body{Id: 1, Shape: 2, Pose: &pb.Pose{Y: 1}})
		world.Put(&pb.Body{Id: 2, Parts: Tiles(1, "####")})
		must(world.Step(nil).Wait(ctx))
	}
	furnish(level)
	for seed := int64(0); seed < 120; seed++ {
		link, r := new(wire), rand.New(rand.NewSource(seed))
		options := &Options{Dialer: link.dial, Patience: -1, Name: []string{"", "twin"}[seed%2], CopyOf: []string{"", "level"}[seed/2%2]}
		world, twin := dial(t, options), must(DialConn(ctx, "", nil))
		if must(twin.run(ctx, &pb.Command{Command: &pb.Command_Open{Open: &pb.Open{CopyOf: "level"}}})); options.CopyOf == "" {
			furnish(world)
		}
		var story []any
		for tick := 0; tick < 12; tick++ {
			cut := []string{"", "", "before", "after", "refuse"}[r.Intn(5)]
			if cut == "refuse" {
				world.Put(&pb.Body{Id: 9, Parts: Circle(0, 0, -1)})
			}
			for n := r.Intn(5); n > 0; n-- {
				command := randomCommand(r)
				isCall := command.GetMove() != nil || command.GetEditMask() != nil
				if !isCall || cut == "" {
					if _, err := twin.run(ctx, command); err != nil {
						continue
					}
				}
				if story = append(story, command); isCall {
					call(world, command, func(result *pb.Result) *pb.Result { return result })
				} else if _, err := world.change(command); err != nil {
					t.Fatalf("seed %d: %v after %v", seed, err, story)
				}
			}
			if story = append(story, "cut "+cut); cut != "refuse" {
				link.cut = cut
			}
			got, err := world.GetBodies(nil).Wait(ctx)
			if cut != "" {
				expect(t, err, map[string]error{"before": ErrLost, "after": ErrLost, "refuse": ErrInvalid}[cut])
				continue
			}
			want := must(twin.run(ctx, &pb.Command{Command: &pb.Command_GetBodies{}})).GetBodies()
			if err != nil || !proto.Equal(got, want) {
				t.Fatalf("seed %d: %v after %v\n got %v\nwant %v", seed, err, story, got, want)
			}
		}
		twin.Close()
		expect(t, world.Drop(ctx), nil)
	}
}

func BenchmarkTick(b *testing.B) {
	world := dial(b, nil)
	for id := uint32(1); id <= 1000; id++ {
		world.Put(&pb.Body{Id: id, Parts: Circle(0, 0, 8)})
	}
	b.ReportAllocs()
	b.ResetTimer()
	for tick := 0; tick < b.N; tick++ {
		for id := uint32(1); id <= 1000; id++ {
			world.SetPosition(id, float64(id/2*40+id%2*9), float64(tick))
		}
		must(world.Step(&pb.Step{Contacts: &pb.ContactOptions{Packed: true}}).Wait(ctx))
	}
}
