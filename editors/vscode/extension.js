// Starts `scenarist lsp`, and starts it again when the setting that names it changes.

const { window, workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

async function start(watcher) {
  const command = workspace.getConfiguration("scenarist").get("command");
  client = new LanguageClient(
    "scenarist",
    { command, args: ["lsp"] },
    {
      documentSelector: ["file", "untitled"].map((scheme) => ({ scheme, language: "scenarist" })),
      synchronize: { fileEvents: watcher },
    },
  );
  try {
    await client.start();
  } catch {
    window.showErrorMessage(
      `'${command} lsp' did not start. Install it with: pip install 'scenarist[lsp]', ` +
        "or give its path in the setting scenarist.command.",
    );
  }
}

async function deactivate() {
  if (client?.isRunning()) await client.stop();
}

async function activate(context) {
  const watcher = workspace.createFileSystemWatcher("**/*.{scn,yaml,yml,csv,tsv}");
  const restarter = workspace.onDidChangeConfiguration(async (change) => {
    if (!change.affectsConfiguration("scenarist.command")) return;
    await deactivate();
    await start(watcher);
  });
  context.subscriptions.push(watcher, restarter);
  await start(watcher);
}

module.exports = { activate, deactivate };
