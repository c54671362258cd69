package phrase

import (
	"strings"
	"testing"
)

var (
	asciiReply   = strings.Repeat("Refunds reach your card within a few business days of approval.\n", 16)
	typicalReply = "**Summary:** we don’t charge a “restocking” fee. " + asciiReply[:940] + " Allow **3–5** days."
)

func BenchmarkPrepare(b *testing.B) {
	for _, tt := range []struct{ name, response string }{
		{"ASCII", asciiReply},
		{"typical", typicalReply},
		{"accented", "Café: " + typicalReply},
		{"Chinese", strings.Repeat("退款将在批准后的几个工作日内到账。", 20)},
	} {
		b.Run(tt.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				Prepare(tt.response)
			}
		})
	}
}

func BenchmarkContains(b *testing.B) {
	text := Prepare(typicalReply)
	b.ReportAllocs()
	for b.Loop() {
		text.Contains("3-5 Days", true)
	}
}

func BenchmarkLocate(b *testing.B) {
	text := Prepare(typicalReply)
	for b.Loop() {
		text.Locate("3-5 Days", true)
	}
}

func BenchmarkRepetitive(b *testing.B) {
	for _, tt := range repetitive {
		b.Run(tt.name, func(b *testing.B) {
			b.SetBytes(int64(len(tt.response)))
			for b.Loop() {
				Prepare(tt.response).Contains(tt.phrase, true)
			}
		})
	}
}
