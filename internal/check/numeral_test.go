package check

import (
	"math"
	"strings"
	"testing"

	"github.com/argate/argate/internal/input/yamldoc"
	"github.com/argate/argate/internal/text/safetext"
)

var writtenNumbers = map[string]float64{
	"It costs $4,200.00": 4200, "**18**.": 18, "_18_": 18, "3 + 4 = 7 eggs": 7, "18th": 18, "5kg": 5, "50%": 50,
	"-5": -5, "−5": -5, "-$5": -5, "$-5": -5, `-\$5`: -5, "x=-5": -5, "(-5)": -5, "-€ 5": -5, "-.5": -.5, "-**5**": -5,
	"10-12": 12, "10–12": 12, "$10-$12": 12, "5%-6%": 6, "8 - 3": 3, "- 5": 5, "so—5": 5, "--5": 5, "2024-01-15": 15,
	"1,2,3": 3, "-1,2,3": 3, "1, 200": 200, "1,5,2.5": 2.5, "3,14": 3.14, "0,125": .125, "1.234,56": 1234.56,
	"1.000":     1,
	"1,234,567": 1234567, "12,34,567": 1234567, "1\u202f000": 1000, "1\u2009000,5": 1000.5, "1'000": 1000,
	"in 2020 100 came": 100,
	".5":               .5, "$.50": .5, "No.5": 5, "so...5": 5, "Rs.500": 500, "USD18": 18, "007": 7,
	"1{,}000": 1000, `1\,000`: 1000, `10,\!000`: 10000, `\boxed{18}`: 18, `$\boxed{-18}$`: -18,
	`\frac{3}{4}`: .75, `-\dfrac{3}{4}`: -.75, `\frac{-3}{4}`: -.75, `2\frac{1}{2}`: 2.5,
	"1e3": 1000, "2.5E-2": .025, "1.5 × 10^3": 1500, `1.5 \times 10^{-3}`: .0015, "2×10¹²": 2e12, "2^10": 1024,
	"3 x 4": 4, "5eggs": 5,
	"3/4": .75, "-1 1/2": -1.5, "1½": 1.5, "-¾": -.75, "$5/hour": 5, "1/2/2024": 2024, "7 9/2": 4.5,
	"12 m²": 12, "12 m^2": 12, `12 \text{cm}^{2}`: 12, "9 m s⁻¹": 9, "3 g of H2O": 3, "4 for x_1": 4,
	"7 had COVID-19": 7, "2 in v1.2.3": 2,
	"答案是18个": 18, "是-5": -5, "１８": 18, "١٨": 18, "1，200": 200, "1e999": math.Inf(1),
}

func TestLastNumber(t *testing.T) {
	for text, want := range writtenNumbers {
		for _, text := range []string{text, "Step 99 gives\n" + text + "\r\nDone."} {
			if got, ok := lastNumber(text); !ok || got.value != want {
				t.Errorf("lastNumber(%q) = %v, %v; want %v", text, got, ok, want)
			}
		}
	}
	for _, text := range []string{"", " ", "eighteen", "H2O", "m²", "1.2.3", "-.", "\xff"} {
		if got, ok := lastNumber(text); ok {
			t.Errorf("lastNumber(%q) = %v; want no number", text, got)
		}
	}
}

func TestNumberCheck(t *testing.T) {
	for _, test := range []struct {
		check, answer string
		passes        bool
	}{
		{"number: 24", "4 boxes of 6.\n#### 24\n\nQuestion: A bus has 9 seats", true},
		{"number: 24", "#### 24\n\nQuestion: And 3 + 4?\n#### 7", true},
		{"number: 24", "Question: 4 × 6?\nSo #### $24 dollars.\nI checked it 2 times.", true},
		{"number: 24", `That gives \boxed{30}. Wait: \boxed{24}.`, true},
		{"number: 24", `It is \boxed{30}. I first thought it was 24.`, false},
		{"number: 24", `\boxed{\text{none}}, not 24`, false},
		{"number: 24", `I put it in \boxed{}: 24`, true},
		{"number: 24", "#### 1. Multiply\n#### Step 2\n##### 3\nIt is 24.", true},
		{"number: 24", "#### 2024 totals\n\nThey come to 24.", true},
		{"number: 24", "#### 24 eggs\n\nQuestion: A bus has 9 seats", true},
		{"number: 24", "So:\n#### 24 dollars\n\nCheck: 24 / 4 = 6", true},
		{"number: 4", `\boxed{3 \times 4}`, false},
		{"number: 4", `\boxed{(3, 4)}`, false},
		{"number: 4", `\boxed{x > 4}`, false},
		{"number: 4", `\boxed{x = 3 \text{ or } x = 4}`, false},
		{"number: 2", `\boxed{2^{n}}`, false},
		{"number: 12", `\boxed{12 \text{ m}^2}`, true},
		{"number: 90", `\boxed{90^\circ}`, true},
		{"number: 1024", `\boxed{2^{10}}`, true},
		{"number: 1500", `\boxed{\$1{,}500.00}`, true},
		{"number: 1.5", `\boxed{1\frac{1}{2}}`, true},
		{"number: 3", `\boxed{2\sqrt{3}}`, false},
		{"number: 2", `\boxed{\frac{\pi}{2}}`, false},
		{"number: 2", `\boxed{\frac{x}{2}}`, false},
		{"number: 1", `\boxed{x+1}`, false},
		{"number: 4", `\boxed{4i}`, false},
		{"number: 3.46", `\boxed{2\sqrt{3} \approx 3.46}`, true},
		{"number: -5", `\boxed{x = -5}`, true},
		{"number: -0.5", `\boxed{-\dfrac{1}{2}}`, true},
		{"number: 0.002", `\boxed{2 \times 10^{-3}}`, true},
		{"number: 0.002", `\boxed{2e-3}`, true},
		{"number: 18", `\boxed{\$18 \text{ for 1 t-shirt}} or \boxed{18\text{ t-shirts}}`, true},
		{"number: 12", `\boxed{12in}`, true},
		{"number: 0.75", `$\boxed{\frac{3}{4}}$ of 8`, true},
		{"number: 18014398509481985", "18014398509481984", false},
		{"number: 18014398509481985", "1.8014398509481984e16", false},
		{"number: 18014398509481985", "18,014,398,509,481,985.0", true},
		{"number: -4503599627370497", "-4503599627370496", false},
		{"{number: 18014398509481985, tolerance: 1}", "18014398509481984", true},
		{"number: 1e23", "100000000000000000000000", true},
		{"number: 230", "23", false},
	} {
		decoder := &yamldoc.Decoder{}
		entry, _ := decoder.Parse("s.yaml", []byte(test.check))
		checks := new(Reader).Read(entry, "", Scope{})
		if failure := checks[0].Test(&Reply{Text: test.answer}); (failure == "") != test.passes {
			t.Errorf("%s on %q: %q", test.check, test.answer, failure)
		}
	}
}

func TestANumberInASecretIsNotShown(t *testing.T) {
	safetext.Learn("made-up-4821-7730")
	got := mustRead(t, "number: 3", "")[0].Test(&Reply{Text: "The token is made-up-4821-7730"})
	if want := "expected the last number to be 3, got a part of a secret"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func FuzzLastNumber(f *testing.F) {
	for text, number := range writtenNumbers {
		f.Add(text, number)
	}
	f.Fuzz(func(t *testing.T, text string, want float64) {
		lastNumber(text)
		if math.IsNaN(want) || math.IsInf(want, 0) {
			return
		}
		text += " is " + plain(want) + "."
		if got, ok := lastNumber(text); !ok || got.value != want {
			t.Errorf("lastNumber(%q) = %v, %v", text, got, ok)
		}
	})
}

func BenchmarkLastNumber(b *testing.B) {
	for name, text := range map[string]string{
		"at the end":   strings.Repeat("3 and 4 ", 1<<17) + "is 18",
		"at the start": "18" + strings.Repeat(" of text", 1<<17),
		"only names":   strings.Repeat("H2O ", 1<<18),
		"only digits":  strings.Repeat("1 ", 1<<19),
	} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				lastNumber(text)
			}
		})
	}
}
