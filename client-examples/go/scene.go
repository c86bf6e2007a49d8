package collide

// Scenes: Requests, in binary or in the protobuf JSON mapping.

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"unicode/utf8"

	pb "collide/collidepb"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
)

// Load plays a scene file, as [World.Play] does. Its "@file" paths are read from the scene's folder,
// so load only scenes that you trust.
func (w *World) Load(ctx context.Context, path string) ([]*pb.Result, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("collide: %w", err)
	}
	scene, err := ParseScene(data, func(name string) ([]byte, error) {
		if !filepath.IsAbs(name) {
			name = filepath.Join(filepath.Dir(path), name)
		}
		return os.ReadFile(name)
	})
	if err != nil {
		return nil, fmt.Errorf("%w, in %s", err, path)
	}
	return w.Play(ctx, scene)
}

var fileReference = regexp.MustCompile(`"data"(\s*:\s*)("@(?:[^"\\]|\\.)*")`)

// ParseScene decodes a binary or JSON scene. In JSON, bytes may be given as "@name", for which
// readFile is called: an [embed.FS]'s ReadFile will do. If it is nil, such a scene is invalid.
func ParseScene(data []byte, readFile func(name string) ([]byte, error)) (*pb.Request, error) {
	scene := new(pb.Request)
	text := bytes.TrimPrefix(data, []byte("\uFEFF"))
	if !bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")) {
		err := proto.Unmarshal(data, scene)
		if len(data) == 0 || err != nil || len(scene.ProtoReflect().GetUnknown()) > 0 {
			return nil, invalid("", "the scene is neither binary nor JSON in UTF-8")
		}
		return scene, nil
	}
	if !utf8.Valid(text) {
		return nil, invalid("", "a scene in JSON must be UTF-8")
	}
	var failure error
	if readFile != nil {
		text = fileReference.ReplaceAllFunc(text, func(field []byte) []byte {
			match := fileReference.FindSubmatch(field)
			var name string
			if json.Unmarshal(match[2], &name) != nil {
				return field
			}
			contents, err := readFile(name[1:])
			if err != nil && failure == nil {
				failure = fmt.Errorf("%w: %w", invalid("", "cannot read %q", name), err)
			}
			return fmt.Appendf(nil, `"data"%s"%s"`, match[1], base64.StdEncoding.EncodeToString(contents))
		})
	}
	if failure != nil {
		return nil, failure
	}
	if err := protojson.Unmarshal(text, scene); err != nil {
		return nil, invalid("", "%v", err)
	}
	return scene, nil
}

// Play makes a scene's changes and calls in this world, which remembers what it puts. It returns the
// results of its steps, edits and queries, or the first error. A scene may not open, drop or roll
// back a world.
func (w *World) Play(ctx context.Context, scene *pb.Request) ([]*pb.Result, error) {
	for i, command := range scene.GetCommands() {
		switch command.GetCommand().(type) {
		case *pb.Command_Open, *pb.Command_Drop, *pb.Command_Rollback:
			return nil, invalid(fmt.Sprintf("commands[%d]", i), "a scene may not open, drop or roll back a world")
		}
	}
	var calls []*Call[*pb.Result]
	for _, command := range scene.GetCommands() {
		if isChange, err := w.change(command); err != nil {
			return nil, err
		} else if !isChange {
			calls = append(calls, call(w, command, func(result *pb.Result) *pb.Result { return result }))
		}
	}
	if err := w.Flush(ctx); err != nil {
		return nil, err
	}
	results := make([]*pb.Result, len(calls))
	for i, call := range calls {
		if results[i] = call.value; call.err != nil {
			return nil, call.err
		}
	}
	return results, nil
}

// change makes a command's change in the mirror, unless it is of another kind.
func (w *World) change(command *pb.Command) (isChange bool, err error) {
	switch c := command.GetCommand().(type) {
	case *pb.Command_PutShapes:
		err = each(c.PutShapes.GetShapes(), func(s *pb.Shape) error { return w.PutShape(s.GetId(), s.GetParts()) })
	case *pb.Command_RemoveShapes:
		err = each(c.RemoveShapes.GetIds(), w.RemoveShape)
	case *pb.Command_PutBodies:
		err = each(c.PutBodies.GetBodies(), w.Put)
	case *pb.Command_RemoveBodies:
		err = each(c.RemoveBodies.GetIds(), w.Remove)
	case *pb.Command_SetPoses:
		err = w.setPoses(or(c.SetPoses, &pb.SetPoses{}))
	case *pb.Command_SetLayers:
		err = w.SetLayers(c.SetLayers)
	case *pb.Command_Configure:
		err = w.Configure(c.Configure)
	case *pb.Command_Clear:
		err = w.Clear()
	default:
		return false, nil
	}
	return true, err
}

func each[T any](items []T, use func(T) error) error {
	for _, item := range items {
		if err := use(item); err != nil {
			return err
		}
	}
	return nil
}

func (w *World) setPoses(p *pb.SetPoses) error {
	for _, n := range [...]int{len(p.X), len(p.Y), len(p.Angle), len(p.Shape), len(p.FlipX)} {
		if n != 0 && n != len(p.Ids) {
			return invalid("set_poses", "each array must be as long as ids, or empty")
		}
	}
	for i, id := range p.Ids {
		var err error
		if len(p.X)+len(p.Y) > 0 {
			x, y, known := w.Position(id)
			if !known && len(p.X) != len(p.Y) {
				return bodyError(id, invalid("set_poses", "give both x and y for a body that the game has not placed"))
			}
			if len(p.X) > 0 {
				x = p.X[i]
			}
			if len(p.Y) > 0 {
				y = p.Y[i]
			}
			err = w.SetPosition(id, x, y)
		}
		if err == nil && len(p.Angle) > 0 {
			err = w.SetAngle(id, p.Angle[i])
		}
		if err == nil && len(p.Shape) > 0 {
			err = w.SetShape(id, p.Shape[i])
		}
		if err == nil && len(p.FlipX) > 0 {
			err = w.SetFlipX(id, p.FlipX[i])
		}
		if err != nil {
			return err
		}
	}
	return each(p.Teleported, func(id uint32) error {
		b, err := w.changing(id, nil)
		if err == nil {
			w.mirror.touch(b, jump)
		}
		return err
	})
}
