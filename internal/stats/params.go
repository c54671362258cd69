package stats

// Params are the numbers that the model and the gate decide by.
// docs/reference/statistics.md explains them, and measures what they lead to.
type Params struct {
	// Window is how many runs of a case are kept as its record.
	Window int
	// Unseen is how many cases' worth of weight the prior spreads over every flaky
	// chance of passing, whatever the results show.
	Unseen float64
	// Alternatives are the ways for a suite to get worse, all equally likely. In
	// reverse they are the ways to get better.
	Alternatives []Alternative
	// OddsOfChange are the prior odds that a run is worse, and those that it is better.
	// OddsAlone are those that one of the suite's cases has changed by itself.
	OddsOfChange, OddsAlone float64
	// A case is called broken or fixed at the chance Likely, in a run that is shown to
	// have changed. By itself it must reach Sure, at which its reruns also stop.
	// Below Leaning, a possibility is not worth a call, a warning or a word in the verdict.
	Leaning, Likely, Sure float64
	// NamedAlone is the chance from which a case that fell by itself is listed, before it counts.
	NamedAlone float64
	// Widespread is the share of cases that must change, in a run that ships, for steady records to start afresh.
	Widespread float64
	// Repeats is how many equal trials in a row settle a case, in a suite that has never flaked.
	Repeats int

	// Confidence applies when the spec names none, once a flake has been seen.
	Confidence float64
	// Starts share out the pass rate's error budget among the runs at which a change
	// may have begun: this one, and the one before.
	Starts []float64
	// PassRateShare is the pass rate's part of the error budget, and OthersShare the
	// part that the other rules divide. The rest pays for breaks that stay open, and
	// goes to the pass rate against a report, which keeps none.
	PassRateShare, OthersShare float64
	// RerunSlack multiplies a budget once there are reruns, as the bound on an e-value is far from tight.
	RerunSlack float64
	// Suggestive is how many times its budget a p-value may be, and still warn.
	Suggestive float64

	// WorthRerunning is the expected loss, in passes, from which a case is rerun, up to MostReruns times.
	WorthRerunning float64
	MostReruns     int
	// Batch is how many cases a round calls in a small suite, to settle them or to probe for noise.
	Batch int

	// AnchorRuns is how many runs set the level of a series, such as latency. The level
	// then stays put, so that a figure which creeps is held to where it began.
	AnchorRuns int
	// RunNoise maps a series to how much whole runs are assumed to differ, as a share of
	// its level. That weighs as much as AssumedRuns runs.
	RunNoise    map[string]float64
	AssumedRuns float64
	// FewCases is the size below which a score is assumed to vary more, in proportion.
	FewCases float64
}

// An Alternative says that each case has, with the chance Share, kept only a part of its passes.
type Alternative struct{ Share, Keeps float64 }

// Default returns the parameters in use.
func Default() *Params {
	return &Params{
		Window: 30,
		Unseen: 3,
		Alternatives: []Alternative{
			{0.02, 0}, {0.05, 0}, {0.1, 0}, {0.25, 0}, // Some cases never pass again,
			{0.1, 0.5},         // or pass half as often,
			{1, 0.9}, {1, 0.8}, // or all lose a little.
		},
		OddsOfChange: 0.25, OddsAlone: 0.15,
		Leaning: 0.3, Likely: 0.7, Sure: 0.95, NamedAlone: 0.9,
		Widespread: 0.12, Repeats: 3,

		Confidence:    0.95,
		Starts:        []float64{0.88, 0.12},
		PassRateShare: 0.4, OthersShare: 0.2,
		RerunSlack: 2.5, Suggestive: 3,

		WorthRerunning: 0.007, MostReruns: 15,
		Batch: 12,

		AnchorRuns:  10,
		RunNoise:    map[string]float64{"latency_ms": 0.1, "cost_usd": 0.02, "scores": 0.01},
		AssumedRuns: 6, FewCases: 10,
	}
}
