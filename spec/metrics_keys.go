package spec

import (
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/argate/argate/internal/input/jq"
	"github.com/argate/argate/internal/input/yamldoc"
	"github.com/argate/argate/internal/text/problem"
)

// A metricsLoader is the metrics section being read. Its values are read
// first, since the tiers name them.
type metricsLoader struct {
	Metrics
	bandsNeeded *int
}

var metricsSection = yamldoc.Section[metricsLoader]{Where: "under metrics", Closed: true,
	Keys: []yamldoc.Key[metricsLoader]{
		{Name: "name", Set: func(m *metricsLoader, v yamldoc.Value) { m.Name = v.Text() }},
		{Name: "command", Set: func(m *metricsLoader, v yamldoc.Value) { m.Command = v.Text() }},
		{Name: "results", Set: func(m *metricsLoader, v yamldoc.Value) { m.Results = v.Text() }},
		{Name: "timeout", Set: func(m *metricsLoader, v yamldoc.Value) { m.Timeout = v.Duration() }},
		{Name: "values", Set: func(*metricsLoader, yamldoc.Value) {}},
		{Name: "stability", Set: (*metricsLoader).readStability},
		{Name: "bands", Set: (*metricsLoader).readBands},
		{Name: "bands_needed", Set: func(m *metricsLoader, v yamldoc.Value) { m.bandsNeeded = new(v.Count()) }},
		{Name: "warn_after_misses", Set: func(m *metricsLoader, v yamldoc.Value) { m.WarnAfterMisses = v.Count() }},
		{Name: "regression", Set: (*metricsLoader).readRegression},
	}}

var valueSection = yamldoc.Section[MetricValue]{Where: "in a value", Closed: true, Keys: []yamldoc.Key[MetricValue]{
	{Name: "jq", Set: setExpression},
	{Name: "default", Set: func(value *MetricValue, v yamldoc.Value) { value.Default = new(v.Number()) }},
}}

var limitSection = yamldoc.Section[MetricLimit]{Where: "in a limit", Closed: true, Keys: []yamldoc.Key[MetricLimit]{
	{Name: "min", Set: func(l *MetricLimit, v yamldoc.Value) { l.Min = new(v.Number()) }},
	{Name: "max", Set: func(l *MetricLimit, v yamldoc.Value) { l.Max = new(v.Number()) }},
	{Name: "equals", Set: func(l *MetricLimit, v yamldoc.Value) {
		if v.IsNumber() {
			l.Min, l.Max = new(v.Number()), new(v.Number())
		} else {
			l.Equals = new(v.Bool())
		}
	}},
}}

var regressionSection = yamldoc.Section[RegressionLimit]{Where: "under regression", Closed: true,
	Keys: []yamldoc.Key[RegressionLimit]{
		{Name: "worse", Set: func(r *RegressionLimit, v yamldoc.Value) {
			r.HigherIsWorse = v.Choice("lower", "higher") == "higher"
		}},
		{Name: "warn", Set: func(r *RegressionLimit, v yamldoc.Value) { r.Warn = allowance(v) }},
		{Name: "fail", Set: func(r *RegressionLimit, v yamldoc.Value) { r.Fail = allowance(v) }},
	}}

func (l *loader) readMetrics(mapping yamldoc.Value) {
	m := &metricsLoader{Metrics: Metrics{Dir: filepath.Dir(l.File), Timeout: 10 * time.Minute, WarnAfterMisses: 3}}
	for name, v := range mapping.Get("values").Entries() {
		m.addValue(name, v)
	}
	metricsSection.Decode(mapping, m)
	if m.Results != "" && !filepath.IsAbs(m.Results) {
		m.Results = filepath.Join(m.Dir, m.Results)
	}
	if m.BandsNeeded = len(m.Bands); m.bandsNeeded != nil {
		m.BandsNeeded = *m.bandsNeeded
	}
	if m.BandsNeeded > len(m.Bands) {
		mapping.Get("bands_needed").Fail("bands_needed is %d, but the bands number %d; lower it", m.BandsNeeded,
			len(m.Bands))
	}
	if len(m.Stability)+len(m.Bands)+len(m.Regression) == 0 {
		mapping.Fail("metrics has no rule, so the gate would check nothing; add stability, bands or regression")
	}
	l.Metrics = &m.Metrics
}

func (m *metricsLoader) addValue(name string, v yamldoc.Value) {
	value := MetricValue{Name: name}
	_, value.Line = v.Place()
	switch {
	case name == ExitCodeValue || name == vetoKey:
		v.Fail("the name %s is argate's own; choose another", name)
	case v.IsNull() || v.IsMapping() && v.Get("jq").IsNull():
		v.Fail("the value %s needs a jq expression, such as .score, or {jq: .score, default: 0}", problem.Quote(name))
	case v.IsMapping():
		valueSection.Decode(v, &value)
	default:
		setExpression(&value, v)
	}
	m.Values = append(m.Values, value)
}

func setExpression(value *MetricValue, v yamldoc.Value) {
	if q := jq.Read(v); q != nil {
		value.JQ = q.String()
	}
}

func (m *metricsLoader) requireValue(name string, v yamldoc.Value) {
	names := []string{ExitCodeValue}
	for _, value := range m.Values {
		names = append(names, value.Name)
	}
	if slices.Contains(names, name) {
		return
	}
	if meant := problem.Closest(name, append(names, vetoKey)); meant != "" {
		v.Fail("no value is named %s; did you mean %q?", problem.Quote(name), meant)
	} else {
		v.Fail("no value is named %s; define it under values, or use one of %s", problem.Quote(name),
			strings.Join(names, ", "))
	}
}

func (m *metricsLoader) readLimit(name string, v yamldoc.Value) MetricLimit {
	m.requireValue(name, v)
	limit := MetricLimit{Value: name}
	_, limit.Line = v.Place()
	if v.IsMapping() {
		limitSection.Decode(v, &limit)
	}
	hasRange := !v.Get("min").IsNull() || !v.Get("max").IsNull()
	switch {
	case hasRange == !v.Get("equals").IsNull():
		v.Fail("the limit on %s needs min and max, one of them, or else equals; write {min: 1} or {equals: true}",
			problem.Quote(name))
	case limit.Min != nil && limit.Max != nil && *limit.Min > *limit.Max:
		v.Fail("the limit on %s has its min above its max, so nothing is in range; swap them", problem.Quote(name))
	}
	return limit
}

func (m *metricsLoader) readStability(limits yamldoc.Value) {
	for name, v := range limits.Entries() {
		m.Stability = append(m.Stability, m.readLimit(name, v))
	}
}

const vetoKey = "veto"

func (m *metricsLoader) readBands(bands yamldoc.Value) {
	for name, limits := range bands.Entries() {
		band := Band{Name: name}
		_, band.Line = limits.Place()
		for key, v := range limits.Entries() {
			if key != vetoKey {
				band.Limits = append(band.Limits, m.readLimit(key, v))
			} else if !v.IsNull() {
				band.Veto = v.Bool()
			}
		}
		if len(band.Limits) == 0 {
			limits.Fail("the band %s has no limit; add one, such as score: {min: 1}", problem.Quote(name))
		}
		m.Bands = append(m.Bands, band)
	}
}

func (m *metricsLoader) readRegression(limits yamldoc.Value) {
	for name, v := range limits.Entries() {
		m.requireValue(name, v)
		limit := RegressionLimit{Value: name, Warn: 0.25, Fail: 0.5}
		_, limit.Line = v.Place()
		if v.Get("worse").IsNull() {
			v.Fail("say which direction is worse for %s; write {worse: lower} or {worse: higher}", problem.Quote(name))
			continue
		}
		regressionSection.Decode(v, &limit)
		if limit.Warn > limit.Fail && !v.Get("warn").IsNull() {
			v.Fail("warn is above fail (%v), so it would never warn; lower it, or raise fail", limit.Fail)
		}
		m.Regression = append(m.Regression, limit)
	}
}
