const path = require('node:path');
const vscode = require('vscode');
const { LanguageClient } = require('vscode-languageclient/node');

let client;

// The server starts beside a .df file, because "go tool" needs a module and the workspace's root may not be in one.
function startBeside(document) {
  if (client || document.languageId !== 'dfgen' || document.uri.scheme !== 'file') {
    return;
  }
  const [command, ...args] = vscode.workspace.getConfiguration('dfgen').get('command');
  const server = { command, args, options: { cwd: path.dirname(document.uri.fsPath) } };
  client = new LanguageClient('dfgen', 'dfgen', server, { documentSelector: [{ language: 'dfgen' }] });
  client.start();
}

exports.activate = (context) => {
  context.subscriptions.push(vscode.workspace.onDidOpenTextDocument(startBeside));
  vscode.workspace.textDocuments.forEach(startBeside);
};

exports.deactivate = () => client?.stop();
