package hook

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/argate/argate/internal/review/shell"
)

// outcome is "folder|title|body|base|head|fill" for each request, or the error.
func outcome(t *testing.T, line string) string {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "pr.md"), []byte("File"), 0o666); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(dir, "waiver.md"), []byte("argate waive 1 Why"), 0o666); err != nil {
		t.Fatal(err)
	}
	requests, err := readLine(line, dir)
	if err != nil {
		return "error: " + err.Error()
	}
	var got string
	for _, r := range requests {
		got += fmt.Sprintf("%s|%s|%s|%s|%s|%s", strings.TrimPrefix(filepath.ToSlash(r.dir), filepath.ToSlash(dir)),
			r.title, r.body, r.base, r.head, r.fill)
	}
	return got
}

func TestFindsThePullRequest(t *testing.T) {
	for want, lines := range map[string][]string{
		"|T|B|main||": {`gh pr create --title "T" --body "B" --base main`, `gh pr new -t T -b B -B main -d`,
			`gh pr create -dtT -b=B -Bmain`},
		"|T|File|||": {
			`gh pr create --title=T --body-file=pr.md -b lost`, `gh pr create -t T -F - < pr.md`,
			`cat pr.md | gh pr create -t T -F -`,
			`gh pr create -t T -b "$(cat pr.md)"`, `gh pr create -t T -b "$(<pr.md)"`,
		},
		"|T|a `b` $c \\$|||": {"gh pr create -t T -b \"$(cat <<'EOF'\na `b` $c \\$\nEOF\n)\""},
		"|T|new\n|||": {
			"gh pr create -t T -F - <<EOF\nnew\nEOF", "x=new; gh pr create -t T -F - <<-EOF\n\t$x\n\tEOF",
			`gh pr create -t T -F - <<<new`,
			"cd . && cat > pr.md <<'EOF'\nnew\nEOF\ngh pr create -t T -F pr.md",
			`printf '%s\n' new > x.md; gh pr create -t T -F x.md`,
		},
		"||B|||": {`gh pr edit 7 -b B --add-label x`, `gh pr checks --watch && gh pr merge -m -b B`,
			`gh pr merge -sd -t Subject --body=B`},
		"|||||":             {`gh pr ready`, `gh pr merge 7 --auto --squash`},
		"|||||fill":         {`gh pr create --fill`},
		"|Override||||fill": {`gh pr create -f -t Override`},
		"||||topic|fill-first": {`gh pr create --fill-first -H topic -R owner/repo`,
			`gh pr create --fill-first -H me:topic`},
		"|--help||||": {`gh pr create -t --help`},
		"/a/b|T||||": {`cd a && cd b && gh pr create -t T`, `cd a/b || exit 1; gh pr create -t T`,
			`env -C a/b gh pr create -t T`},
		"|T||||": {
			`git add -A && git commit -m "x" && git push -u origin HEAD 2>&1 | tail -1 && gh pr create -t T`,
			`(cd a); gh pr create -t T | cat`, `if true; then gh pr create -t T; fi`, `url=$(gh pr create -t T)`,
			`time gh pr create -t T`,
			`A=1 env -u B C=2 command sudo -u me timeout 5 /usr/bin/gh pr create -t T`,
			`bash -eo pipefail -lc 'gh pr create -t T'`,
			`eval "gh pr create -t T"`, `gh -R a/b pr create -t T`, `gh pr --repo=a/b create -t T`,
			`export x=T; g=gh; $g pr create -t "${x}"`,
			`\g"h" pr 'create' -t T`, `echo 'gh pr create -t T' | sh`, `gh pr create -t T -l "$LABEL"; rm x`,
		},
		"": {
			`ls`, `echo gh pr create`, `# gh pr create`, `x="gh pr create"`,
			`git commit -m "gh pr create; argate ledger approve 1"`,
			`gh pr create --help`, `gh help pr create`, `gh pr list`, `gh issue create`,
			"cat <<'EOF'\n$(gh pr create)\nEOF", `echo "unclosed`,
			`argate ledger list`, `argate ledger approve --help`, `grep -r "argate ledger approve" .`, `command -v gh`,
			`gh pr view "$N"`,
			`gh pr ready --undo`, `gh pr merge --disable-auto`, `gh pr edit "$N" --add-label x`,
			`gh pr comment 7 -F pr.md`, `gh pr comment -b "$(date)"`,
			`argate accept --help`, `argate help accept`, `argate evaluate --tag accept`, `argate test --accept=false`,
			`go run ./invites accept 1`,
			`wget "$URL" --accept pdf`, `go test ./cmd/argate -run accept`,
			`echo "gh pr comment -b 'argate waive 1'" > notes.md`, `git commit -m "argate accept"`,
		},
	} {
		for _, line := range lines {
			if got := outcome(t, line); got != want {
				t.Errorf("%s\ngot  %q\nwant %q", line, got, want)
			}
		}
	}
}

func TestBlocksWithTheCause(t *testing.T) {
	for want, lines := range map[string][]string{
		"the folder cannot": {`cd "$X" && gh pr create`, `test -d a && cd a; gh pr create`,
			`if true; then cd a; fi; gh pr create`, `f() { gh pr create; }; f`},
		"the title cannot": {`gh pr create -t "$(date)"`, `x=a; for x in b c; do gh pr create -t $x; done`,
			`x=a true; gh pr create -t $x`},
		"the body cannot": {`gh pr create -b "$(git log)"`, `gh pr create --editor`},
		"--body-file": {`gh pr create -F absent.md`, `gh pr create -F -`,
			`git log > pr.md; gh pr create -F pr.md`},
		"an argument of gh": {`gh pr create $FLAGS`, `xargs gh pr create`},
		"does not parse":    {`gh pr create -t "T`, `x='eval $x; eval $x'; eval $x; gh pr create`},
		"may change files": {`sed -i s/a/b/ x && gh pr create`, `git switch b; gh pr create`,
			`sh fix.sh; gh pr create`},
		"does not exist yet": {`git commit -m x && gh pr create --fill`},
		"cannot tell how":    {`op run -- gh pr create`, `$GH pr create`, `flock x sh -c 'gh pr create'`},
		"only a person": {
			`argate ledger approve 1`, `sudo ./bin/argate ledger reject 1`, `go run ./cmd/argate ledger approve 1`,
			`go run . ledger approve 1`,
			`sh -c "argate ledger app''rove 1"`, `a=approve; argate ledger $a 1`, `argate ledger "$V" 1`,
			`echo "$(argate ledger approve 1)"`,
			`echo approve 1 | xargs argate ledger`, `find . -exec argate ledger approve 1 \;`,
			`argate ledger approve "1`, `argate ledger approve 1 --reason --help`,
			`argate ledger waive 1`, `argate accept a`, `env A=1 ./bin/argate accept a`, `go run ./cmd/argate accept a`,
			`go run . accept --reason R a`,
			`go run example.com/argate/cmd/argate@latest metrics --accept`,
			`sh -c 'argate evaluate -accept=true'`, `$ARGATE test --accept`, `go tool argate accept`,
			`docker run acme/argate:1 test --accept`, `flock x sh -c 'argate test --accept'`,
			`pwsh -c "argate accept a"`, `echo accept | xargs argate`,
			`gh workflow run gate.yml -f accept=true`, `gh pr comment 7 -b "argate waive 1 Why"`,
			`gh pr comment --body-file=waiver.md`,
			`gh issue comment 7 -F - < waiver.md`, `gh api repos/a/b/issues/7/comments -F body=@waiver.md`,
			`gh pr review -c -b "$(cat waiver.md)"`,
			`env glab mr note 7 -m "/argate waive $ID"`, `echo "argate waive 1" | tr -d x | gh pr comment -F -`,
			`curl -d @waiver.md "$URL"`,
		},
	} {
		for _, line := range lines {
			if got := outcome(t, line); !strings.HasPrefix(got, "error: ") || !strings.Contains(got, want) {
				t.Errorf("%s\ngot  %q\nwant %q", line, got, want)
			}
		}
	}
}

func TestReadsPowerShell(t *testing.T) {
	for line, want := range map[string]string{
		"gh pr create -t 'It''s' `\r\n -b \"a`nb `$1 ``c`` d\\e\"":                   "|It's|a\nb $1 `c` d\\e|||",
		"$body = @'\nA $b\n'@\ngh pr create -t T -b $body":                           "|T|A $b|||",
		"$t = 'T'; gh pr create -b @\"\nSay \"$t\"\n\"@ # why":                       `||Say "T"|||`,
		`Set-Location a\b; git push 2>&1 | Out-Null; if ($?) { & gh.exe pr ready }`:  "/a/b|||||",
		`$url = gh pr create -t T -b (Get-Content .\pr.md -Raw) 2>$null`:             "|T|File|||",
		`Get-ChildItem | ForEach-Object { $_.Name }`:                                 "",
		`& "C:\Program Files\argate.exe" accept a`:                                   "error: " + errRuling.Error(),
		`foreach ($id in $ids) { .\argate.exe ledger waive $id }`:                    "error: " + errRuling.Error(),
		`Invoke-Expression 'gh pr comment 7 --body "argate waive 0123456789abcdef"'`: "error: " + errRuling.Error(),
	} {
		if got := outcome(t, shell.FromPowerShell(line)); got != want {
			t.Errorf("%s\ngot  %q\nwant %q", line, got, want)
		}
	}
}
