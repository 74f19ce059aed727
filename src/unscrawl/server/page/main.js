// Starts the page. state/ holds all that it knows, work/ asks the server for what that lacks,
// and stage/ and views/ show it and turn input into changes of it.

import { followSheet } from "./stage/camera.js";
import { showStage } from "./stage/drawing.js";
import { handlePointers } from "./stage/pointers.js";
import { keepSaved } from "./state/saving.js";
import { showAnswer } from "./views/answer.js";
import { showCrop } from "./views/crop.js";
import { showDoubts } from "./views/doubts.js";
import { showEarlierEdits } from "./views/earlier.js";
import { showExporting } from "./views/exporting.js";
import { takeFiles } from "./views/intake.js";
import { handleKeys } from "./views/keys.js";
import { showLines } from "./views/lines.js";
import { showMessages } from "./views/messages.js";
import { showPages } from "./views/pages.js";
import { showToolbar } from "./views/toolbar.js";
import { runQueue } from "./work/queue.js";

showToolbar();
showPages();
showCrop();
followSheet();
showStage();
showAnswer();
showLines();
showDoubts();
showEarlierEdits();
showExporting();
showMessages();
handlePointers();
handleKeys();
takeFiles();
runQueue();
keepSaved();
