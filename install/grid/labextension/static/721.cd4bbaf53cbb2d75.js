"use strict";(self.rspackChunkscaup_grid=self.rspackChunkscaup_grid||[]).push([[721],{19(r,o,e){var a=e(20),i=e.n(a),t=e(21),n=(e.n(t))()(i());n.push([r.id,`.scaup-grid {
  --scaup-grid-line: var(--jp-border-width) solid var(--jp-border-color2);
}

/* The saved table takes the grid's height, so that the notebook does not jump between the two. */
.scaup-grid-saved > div > div:first-child {
  max-height: 480px;
  width: fit-content;
  max-width: 100%;
}

.scaup-grid-saved thead {
  position: sticky;
  top: 0;
  z-index: 1;
  background: var(--jp-layout-color0);
  box-shadow: 0 1px var(--jp-border-color1);
}

.scaup-grid-viewport {
  position: relative;
  box-sizing: border-box;
  width: fit-content;
  max-width: 100%;
  overflow: auto;
  overflow-anchor: none;
  border: var(--scaup-grid-line);
  outline: none;
  background: var(--jp-layout-color0);
  color: var(--jp-ui-font-color1);
  font: var(--jp-ui-font-size1) var(--jp-content-font-family);
  font-variant-numeric: tabular-nums;
}

.scaup-grid-viewport:focus {
  border-color: var(--jp-brand-color1);
}

.scaup-grid-sheet {
  position: sticky;
  top: 0;
  width: max-content;
}

.scaup-grid-head,
.scaup-grid-row {
  display: grid;
  grid-template-columns: var(--scaup-grid-columns);
  background: var(--jp-layout-color0);
}

.scaup-grid-head {
  border-bottom: var(--jp-border-width) solid var(--jp-border-color1);
}

.scaup-grid-body {
  user-select: none;
  cursor: default;
}

[aria-busy='true'] .scaup-grid-body {
  opacity: 0.5;
  transition: opacity 0s 0.2s;
  cursor: progress;
}

.scaup-grid-row {
  height: 24px; /* ROW_HEIGHT */
  line-height: 24px;
}

.scaup-grid-stripe {
  background: var(--jp-rendermime-table-row-background);
}

.scaup-grid-number {
  position: sticky;
  left: 0;
  z-index: 1;
  padding-right: 8px;
  background: inherit;
  color: var(--jp-content-font-color2);
  font-size: 11px;
  text-align: right;
}

.scaup-grid-cell {
  padding: 0 8px;
}

.scaup-grid-cell,
.scaup-grid-label,
.scaup-grid-caption,
.scaup-grid-missing {
  overflow: hidden;
  text-overflow: ellipsis;
  white-space: pre;
}

.scaup-grid-numeric {
  text-align: right;
}

.scaup-grid-live:focus-within .scaup-grid-cell[aria-selected='true'] {
  background: color-mix(in srgb, var(--jp-brand-color1) 18%, transparent);
}

.scaup-grid-viewport:focus .scaup-grid-cursor {
  box-shadow: inset 0 0 0 1px var(--jp-brand-color1);
}

.scaup-grid-dim {
  opacity: 0.55;
}

.scaup-grid-spaces {
  background: rgb(128 128 128 / 30%);
}

.scaup-grid-header {
  position: relative;
  padding: 6px 8px;
}

.scaup-grid-title {
  cursor: pointer;
  user-select: none;
}

.scaup-grid-name {
  display: flex;
  height: 18px;
  font-weight: bold;
}

.scaup-grid-numeric .scaup-grid-name {
  justify-content: flex-end;
}

.scaup-grid-title:hover .scaup-grid-name,
.scaup-grid-arrow {
  color: var(--jp-brand-color1);
}

.scaup-grid-arrow:not(:empty) {
  padding-left: 4px;
}

.scaup-grid-caption,
.scaup-grid-missing,
.scaup-grid-footer,
.scaup-grid-note {
  color: var(--jp-content-font-color2);
  font-size: 11px;
  line-height: 14px;
}

.scaup-grid-missing {
  color: var(--jp-warn-color0);
}

.scaup-grid-summary {
  height: 54px;
  margin: 4px 0;
}

.scaup-grid-bins,
.scaup-grid-top {
  display: flex;
  gap: 1px;
  align-items: flex-end;
  height: 22px;
  margin-bottom: 3px;
}

.scaup-grid-bar {
  background: var(--jp-brand-color1);
  opacity: 0.75;
}

.scaup-grid-bins .scaup-grid-bar {
  flex: 1;
}

.scaup-grid-top {
  background: linear-gradient(transparent 12px, var(--jp-layout-color2) 12px);
}

.scaup-grid-top .scaup-grid-bar {
  height: 10px;
}

.scaup-grid-filter,
.scaup-grid-button {
  box-sizing: border-box;
  padding: 1px 6px;
  border: var(--scaup-grid-line);
  border-radius: 3px;
  background: none;
  color: inherit;
  font: inherit;
  font-size: 11px;
}

.scaup-grid-filter {
  display: block;
  width: 100%;
}

.scaup-grid-filter:focus,
.scaup-grid-filter:not(:placeholder-shown),
.scaup-grid-button:hover {
  border-color: var(--jp-brand-color1);
  outline: none;
}

.scaup-grid-resize {
  position: absolute;
  inset: 0 0 0 auto;
  width: 5px;
  cursor: col-resize;
}

.scaup-grid-resize:hover {
  background: var(--jp-border-color2);
}

.scaup-grid-footer {
  display: flex;
  flex-wrap: wrap;
  gap: 4px 10px;
  align-items: baseline;
}

.scaup-grid-footer,
.scaup-grid-note:not(:empty) {
  margin: 4px 6px;
}

.scaup-grid-error {
  color: var(--jp-error-color1);
}

/* An untrusted notebook shows a chart as its PNG, which is drawn on white. This keeps the hues and swaps light for dark. */
[data-jp-theme-light='false'] img.scaup-chart {
  filter: invert(0.933) hue-rotate(180deg);
}

.scaup-grid-queries {
  margin-top: 4px;
  color: var(--jp-ui-font-color2);
  font: var(--jp-ui-font-size1) var(--jp-content-font-family);
}

.scaup-grid-query {
  margin-left: 6px;
  padding: 1px 8px;
  border: var(--jp-border-width) solid var(--jp-border-color2);
  border-radius: var(--jp-border-radius);
  background: none;
  color: var(--jp-ui-font-color1);
  font: inherit;
  cursor: pointer;
}

.scaup-grid-query:hover {
  background: var(--jp-layout-color2);
}

.scaup-grid-cited:focus {
  outline: 2px solid var(--jp-brand-color1);
  outline-offset: -2px;
}

.scaup-grid-magic {
  color: var(--jp-mirror-editor-meta-color);
}
`,""]),e.d(o,{},{A:n})},22(r,o,e){var a=e(20),i=e.n(a),t=e(21),n=(e.n(t))()(i());n.push([r.id,`.scaup-grid-input,
.scaup-grid-fields,
.scaup-grid-choices {
  display: flex;
  flex-wrap: wrap;
  gap: 4px 10px;
  align-items: center;
}

.scaup-grid-input {
  padding: 3px;
  color: var(--jp-ui-font-color1);
  font: var(--jp-ui-font-size1) / 24px var(--jp-content-font-family);
  accent-color: var(--jp-brand-color1);
}

[data-jp-theme-light='false'] .scaup-grid-input {
  color-scheme: dark;
}

.scaup-grid-input-label {
  min-width: 110px;
}

.scaup-grid-fields {
  min-width: 0;
  margin: 0;
  padding: 0;
  border: none;
}

.scaup-grid-fields:disabled {
  opacity: 0.6;
}

.scaup-grid-field {
  box-sizing: border-box;
  width: 200px;
  height: 24px;
  padding: 0 6px;
  border: var(--jp-border-width) solid var(--jp-border-color1);
  border-radius: var(--jp-border-radius);
  background: var(--jp-layout-color0);
  color: inherit;
  font: inherit;
}

select.scaup-grid-field {
  width: auto;
  min-width: 200px;
  max-width: 400px;
}

.scaup-grid-slider {
  width: 200px;
  margin: 0;
}

.scaup-grid-slider + .scaup-grid-field {
  width: 100px;
}

.scaup-grid-choices {
  max-height: 170px;
  overflow-y: auto;
}

.scaup-grid-box {
  margin: 3px 5px 3px 3px;
  vertical-align: middle;
}

.scaup-grid-input :focus-visible {
  outline: 2px solid var(--jp-brand-color1);
}

.scaup-grid-remark {
  color: var(--jp-ui-font-color2);
}

.scaup-grid-problem {
  color: var(--jp-warn-color0);
}
`,""]),e.d(o,{},{A:n})},23(r,o,e){var a=e(20),i=e.n(a),t=e(21),n=(e.n(t))()(i());n.push([r.id,`.scaup-grid-mark {
  margin: 4px 0 0 calc(var(--jp-cell-prompt-width) + var(--jp-cell-collapser-width));
  padding-left: 8px;
  border-left: 3px solid var(--jp-border-color2);
  color: var(--jp-ui-font-color2);
  font: var(--jp-ui-font-size1) / 22px var(--jp-content-font-family);
  overflow-wrap: anywhere;
}

.scaup-grid-stale > .scaup-grid-mark {
  border-color: var(--jp-warn-color1);
  color: var(--jp-ui-font-color1);
}

.scaup-grid-stale .jp-OutputArea-output:not(:hover, :focus-within) {
  opacity: 0.6;
}

.scaup-grid-rerun {
  margin-left: 8px;
  padding: 0;
  border: none;
  background: none;
  color: var(--jp-content-link-color);
  font: inherit;
  cursor: pointer;
}

.scaup-grid-rerun:hover {
  text-decoration: underline;
}

.scaup-grid-cautions {
  margin: 0;
  padding-left: 20px;
}

.scaup-grid-caution + .scaup-grid-caution {
  margin-top: 6px;
}

.scaup-grid-title {
  padding: 1px 4px;
  background: var(--jp-layout-color2);
  font-family: var(--jp-code-font-family);
}
`,""]),e.d(o,{},{A:n})},21(r){r.exports=function(r){var o=[];return o.toString=function(){return this.map(function(o){var e="",a=void 0!==o[5];return o[4]&&(e+="@supports (".concat(o[4],") {")),o[2]&&(e+="@media ".concat(o[2]," {")),a&&(e+="@layer".concat(o[5].length>0?" ".concat(o[5]):""," {")),e+=r(o),a&&(e+="}"),o[2]&&(e+="}"),o[4]&&(e+="}"),e}).join("")},o.i=function(r,e,a,i,t){"string"==typeof r&&(r=[[null,r,void 0]]);var n={};if(a)for(var p=0;p<this.length;p++){var c=this[p][0];null!=c&&(n[c]=!0)}for(var s=0;s<r.length;s++){var d=[].concat(r[s]);a&&n[d[0]]||(void 0!==t&&(void 0===d[5]||(d[1]="@layer".concat(d[5].length>0?" ".concat(d[5]):""," {").concat(d[1],"}")),d[5]=t),e&&(d[2]&&(d[1]="@media ".concat(d[2]," {").concat(d[1],"}")),d[2]=e),i&&(d[4]?(d[1]="@supports (".concat(d[4],") {").concat(d[1],"}"),d[4]=i):d[4]="".concat(i)),o.push(d))}},o}},20(r){r.exports=function(r){return r[1]}},13(r){var o=[];function e(r){for(var e=-1,a=0;a<o.length;a++)if(o[a].identifier===r){e=a;break}return e}function a(r,a){for(var i={},t=[],n=0;n<r.length;n++){var p=r[n],c=a.base?p[0]+a.base:p[0],s=i[c]||0,d="".concat(c," ").concat(s);i[c]=s+1;var u=e(d),l={css:p[1],media:p[2],sourceMap:p[3],supports:p[4],layer:p[5]};if(-1!==u)o[u].references++,o[u].updater(l);else{var g=function(r,o){var e=o.domAPI(o);return e.update(r),function(o){o?(o.css!==r.css||o.media!==r.media||o.sourceMap!==r.sourceMap||o.supports!==r.supports||o.layer!==r.layer)&&e.update(r=o):e.remove()}}(l,a);a.byIndex=n,o.splice(n,0,{identifier:d,updater:g,references:1})}t.push(d)}return t}r.exports=function(r,i){var t=a(r=r||[],i=i||{});return function(r){r=r||[];for(var n=0;n<t.length;n++){var p=e(t[n]);o[p].references--}for(var c=a(r,i),s=0;s<t.length;s++){var d=e(t[s]);0===o[d].references&&(o[d].updater(),o.splice(d,1))}t=c}}},15(r){var o={};r.exports=function(r,e){var a=function(r){if(void 0===o[r]){var e=document.querySelector(r);if(window.HTMLIFrameElement&&e instanceof window.HTMLIFrameElement)try{e=e.contentDocument.head}catch(r){e=null}o[r]=e}return o[r]}(r);if(!a)throw Error("Couldn't find a style target. This probably means that the value for the 'insert' parameter is invalid.");a.appendChild(e)}},17(r){r.exports=function(r){var o=document.createElement("style");return r.setAttributes(o,r.attributes),r.insert(o,r.options),o}},16(r,o,e){r.exports=function(r){var o=e.nc;o&&r.setAttribute("nonce",o)}},14(r){r.exports=function(r){if("u"<typeof document)return{update:function(){},remove:function(){}};var o=r.insertStyleElement(r);return{update:function(e){var a,i,t;a="",e.supports&&(a+="@supports (".concat(e.supports,") {")),e.media&&(a+="@media ".concat(e.media," {")),(i=void 0!==e.layer)&&(a+="@layer".concat(e.layer.length>0?" ".concat(e.layer):""," {")),a+=e.css,i&&(a+="}"),e.media&&(a+="}"),e.supports&&(a+="}"),(t=e.sourceMap)&&"u">typeof btoa&&(a+="\n/*# sourceMappingURL=data:application/json;base64,".concat(btoa(unescape(encodeURIComponent(JSON.stringify(t))))," */")),r.styleTagTransform(a,o,r.options)},remove:function(){var r;null===(r=o).parentNode||r.parentNode.removeChild(r)}}}},18(r){r.exports=function(r,o){if(o.styleSheet)o.styleSheet.cssText=r;else{for(;o.firstChild;)o.removeChild(o.firstChild);o.appendChild(document.createTextNode(r))}}},12(r,o,e){var a=e(13),i=e.n(a),t=e(14),n=e.n(t),p=e(15),c=e.n(p),s=e(16),d=e.n(s),u=e(17),l=e.n(u),g=e(18),f=e.n(g),h=e(19),v={};v.styleTagTransform=f(),v.setAttributes=d(),v.insert=c().bind(null,"head"),v.domAPI=n(),v.insertStyleElement=l(),i()(h.A,v),h.A&&h.A.locals&&h.A.locals;var b=e(22),m={};m.styleTagTransform=f(),m.setAttributes=d(),m.insert=c().bind(null,"head"),m.domAPI=n(),m.insertStyleElement=l(),i()(b.A,m),b.A&&b.A.locals&&b.A.locals;var x=e(23),y={};y.styleTagTransform=f(),y.setAttributes=d(),y.insert=c().bind(null,"head"),y.domAPI=n(),y.insertStyleElement=l(),i()(x.A,y),x.A&&x.A.locals&&x.A.locals}}]);