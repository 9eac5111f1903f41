package journal

import (
	"fmt"
	"reflect"
	"time"

	"google.golang.org/protobuf/encoding/protowire"
)

// In format 1, every number is a zigzag varint. An event is its number less one, the
// time since the one before, its final flag, and then all its fields, in order and
// with no numbers. Nothing writes this format any more, and nothing here may change.

const format1Events = 24

// format1Fields says how many fields each struct had.
var format1Fields = map[string]int{
	"SessionStarted": 4, "SessionRestored": 2, "SessionForked": 1, "LimitsChanged": 1, "ShutdownBegan": 1, "Request": 9,
	"LoopStarted": 5, "MessageAdmitted": 3, "RequestAdmitted": 1, "RequestRefused": 3, "MessageEnded": 8, "CallerLost": 1,
	"HandBacksMuted": 1, "LoopClosed": 2, "TurnStarted": 3, "TurnEnded": 4, "ModelQueued": 1, "ModelCalled": 2,
	"ModelReplied": 2, "ModelFailed": 3, "ToolChanged": 6, "StepBegan": 3, "StepEnded": 2, "StepOutcome": 8,
	"StepFailure": 2, "RunEnded": 2, "SessionError": 5, "Reply": 5, "Usage": 3, "ToolCall": 3,
}

func (d *decoder) format1Event(event *Event) {
	tag := d.signed()
	event.At += time.Duration(d.signed())
	event.Final = d.signed() != 0
	if tag < 0 || tag >= format1Events {
		d.fail(fmt.Errorf("unknown event tag %d", tag))
		return
	}
	l := d.layouts[protowire.Number(tag+1)]
	body := reflect.New(l.of)
	d.format1Struct(l, body.Elem())
	event.Body, _ = reflect.TypeAssert[Body](body)
}

func (d *decoder) format1Struct(l *layout, value reflect.Value) {
	for number := range format1Fields[l.of.Name()] {
		f := l.find(protowire.Number(number + 1))
		switch value := value.Field(f.index); f.form {
		case asNumber, asFlag, asWord, asTime:
			d.setNumber(f, value, d.signed())
		case asText, asRepeat, asBytes, asJSON:
			d.setBytes(f, value, d.take(int(d.signed())))
		case asLoopID:
			value.SetString(d.loopID(uint64(d.signed()), d.take(int(d.signed()))))
		case asStruct:
			d.format1Struct(f.nested, value)
		case asPointer, asList: // a count comes first, which for a pointer is 0 or 1
			for left := d.signed(); left > 0 && d.err == nil; left-- {
				d.format1Struct(f.nested, nestedValue(f, value))
			}
		}
	}
}
