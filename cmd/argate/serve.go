package main

import (
	"fmt"

	"github.com/urfave/cli/v2"

	"github.com/argate/argate/internal/dashboard"
)

func serveCommand() *cli.Command {
	return &cli.Command{
		Name:      "serve",
		Usage:     "browse recorded runs and reviews in a local dashboard",
		ArgsUsage: "[DIR...]",
		Description: `It shows the history and the ledger of each project DIR, or of the current folder. Open the
address that it prints, which includes an access token. It runs until Ctrl-C.

Examples:
  argate serve
  argate serve --port 8080 ../shop ../game`,
		Flags: []cli.Flag{&cli.IntFlag{Name: "port", Base: 10, Usage: "listen on `PORT` of 127.0.0.1",
			DefaultText: "any that is free"}},
		Action: withArguments(runServe),
	}
}

func runServe(c *cli.Context, dirs []string) error {
	if len(dirs) == 0 {
		dirs = []string{"."}
	}
	ctx, stop := interruptible(c.Context)
	defer stop()
	server, err := dashboard.Listen(ctx, c.Int("port"), dirs)
	if err != nil {
		return err
	}
	fmt.Fprintln(c.App.Writer, server.URL())
	return server.Serve()
}
