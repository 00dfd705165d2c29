function g(e,t,...n){let s=document.createElement(e);return t&&(s.className=t),E(s,...n),s}function E(e,...t){e.replaceChildren(
...t.flatMap(n=>n||[]))}function x(e){return document.getElementById(e)}function $(e,t,...n){let s=g("button",e,...n);return s.
addEventListener("click",t),s}function T(e,t="span"){return g(t,"name",e)}function H(e){let t=g("span","swatch");return t.
style.background=e,t}function Dt(e){let t=g("span","");return t.style.width=`${100*Math.max(0,Math.min(1,e))}%`,g("span",
"meter",t)}function N(e){return e.toLocaleString("en-US")}function R(e,t=3){let n=Math.abs(e),s=n>=1e4;return(n>=1e12||n<
.001&&n>0?e.toExponential(t-1):(e+0).toLocaleString("en-US",n>=10**t||Number.isInteger(e)?{useGrouping:s,maximumFractionDigits:0}:
{useGrouping:s,maximumSignificantDigits:t})).replaceAll("-","\u2212")}function j(e){return`${Math.round(100*Number(e.toFixed(
2)))}%`}function C(e,t){return`${N(e)} ${t}${e===1?"":"s"}`}function it(e){let[t,n]=[e.parentElement,x("maps")],s=getComputedStyle(
n).position==="sticky",o=s?n.getBoundingClientRect().bottom:t.getBoundingClientRect().top,[r,a]=[e.getBoundingClientRect().
top-o,innerHeight-o];e.hidden||r>=-1&&r<.6*a||(s?e.scrollIntoView():t.scrollBy(0,r-.3*a))}function at(){return new Promise(
e=>setTimeout(e))}function ct(e,t){let n=Object.assign(g("a",""),{href:URL.createObjectURL(e),download:t});n.click(),setTimeout(
()=>URL.revokeObjectURL(n.href),6e4)}var Se=[...document.querySelectorAll(".blob")];function tt(e,t){let n=atob((Se[e].textContent??"").split(" ")[t]),s=new Uint8Array(
n.length);for(let o=0;o<n.length;o++)s[o]=n.charCodeAt(o);return new Response(new Blob([s]).stream().pipeThrough(new DecompressionStream(
"deflate")))}async function et(e,t=0){let n=new Uint8Array(await tt(e,t).arrayBuffer()),s=n.length/4,o=new Uint32Array(s);
for(let r=0;r<s;r++)o[r]=n[r]|n[s+r]<<8|n[2*s+r]<<16|n[3*s+r]<<24;return o}async function At(e){return new Float32Array(
(await et(e)).buffer)}async function Ae({name:e,kind:t,blobs:[n,s]},o){if(e||=o?`label ${o+1}`:"label",t==="texts")return{
kind:t,name:e,texts:await tt(n,0).json()};let r=await et(n);if(t==="classes")return{kind:t,name:e,codes:r,...await tt(s,
0).json()};let a=r.map((c,i)=>r[(i>>1)+(i&1)*(r.length/2)]);return{kind:t,name:e,values:[new Float64Array(a.buffer)]}}async function Le(e){
let t=await tt(e,0).json(),n=async()=>{let o=await et(e,1),r=new Float32Array(o.buffer,2*o.length),a=0;return t.map(([,,
c])=>{let i=o.subarray(a,a+c);for(let l=1;l<c;l++)i[l]+=i[l-1];return{samples:i,values:r.subarray(a,a+=c)}})},s;return t.
map(([o,r,,a],c)=>({name:o,column:r,offset:a,load:async()=>(await(s??=n()))[c]}))}async function Oe({views:e,count:t},n){
let s=[],o=async(a,c)=>{let i=e.map(h=>h[a]);if(i.every(h=>h===void 0))return;let l=i.map(h=>h===void 0?new Float32Array(
t).fill(NaN):At(h));s.push({kind:"numbers",values:await Promise.all(l),...c})};return await o("recall",{name:"neighbor r\
ecall",range:[0,1],about:"The share of a sample's true neighbors that the map keeps next to it. Trust detail less where \
it is low."}),await o("novelty",{name:"novelty",about:"Near 1, a sample is like those the map was fitted on. Well above \
1 it is not, and its place means little."}),n&&s.push({kind:"numbers",name:"depth",values:[n],log:!0,about:"A sample's t\
otal count, on a log scale."}),s}async function Bt(){let e=JSON.parse(x("manifest").textContent??""),{count:t,features:n}=e,
s=e.names===void 0?null:await tt(e.names,0).json(),o=e.rows===void 0?null:await et(e.rows),r=typeof n?.depths=="number"?
await At(n.depths):null,a=e.views.map(async h=>{let m=await At(h.positions),f=Array.from({length:h.dims},(u,p)=>m.subarray(
p*t,(p+1)*t));return{...h,axes:f}}),c=await Promise.all(e.columns.map(Ae)),i=c.filter(h=>h.kind==="texts"),l=s&&s.filter(
h=>/(\S+\s+){3}/y.test(h)).length>t/2;return{manifest:e,texts:i,prose:[...i.map(h=>h.texts),...l?[s]:[]],count:t,depths:r,
nameOf:h=>s?.[h]??String(o?.[h]??h),layouts:await Promise.all(a),labels:c.filter(h=>h.kind!=="texts"),measures:await Oe(
e,r),features:(await Promise.all((n?.blocks??[]).map(Le))).flat().sort((h,m)=>h.column-m.column),neighbors:await Promise.
all(e.neighbors.map(h=>et(h)))}}function Y(e,t){return e.manifest.names===void 0?`Sample ${e.nameOf(t)}`:e.nameOf(t)}async function jt({
count:e,depths:t,manifest:n},{name:s,offset:o,load:r}){let{samples:a,values:c}=await r(),i=new Float64Array(e);if(a.forEach(
(u,p)=>i[u]=c[p]+o),!t||!n.normalize)return{kind:"numbers",name:s,values:[i]};let l=t.filter(u=>u>0).sort(),h=(l[l.length-
1>>1]+l[l.length>>1])/2,m=i.map((u,p)=>u&&Math.log1p(u*h/t[p]));return{kind:"numbers",name:s,values:[m],counts:Float32Array.
from(i),about:"log(1 + count), with each sample scaled to the median depth."}}function U(e,t,n=0){if(e.kind==="classes")
return e.classes[e.codes[t]]??null;let s=(e.values[n]??e.values[0])[t];return Number.isFinite(s)?s:null}var Lt=matchMedia("(prefers-color-scheme: dark)");function Ot(){let e=getComputedStyle(document.documentElement),[t,n,s,
o,r]=["ground","ink","muted","faint","accent"].map(a=>e.getPropertyValue(`--${a}`).trim());return{dark:Lt.matches,ground:t,
ink:n,muted:s,faint:o,accent:r,font:e.fontFamily}}var d={variable:null,classes:null,given:null,naming:"classes",regions:[],
levels:1,past:[],isolated:new Set,selection:[],fade:!0,focus:-1,hover:-1,active:0,lasso:!1,theme:Ot()},Ut=[];function A(e,t){
Ut.push([e,t]),t()}function v(e){let t={...d};Object.assign(d,e);for(let[n,s]of Ut)n.some(o=>t[o]!==d[o])&&s()}function W(e){
v({variable:e,isolated:new Set})}function lt(e){let{selection:t,given:n,past:s}=d;v({...e,past:[...s.slice(-29),{selection:t,
given:n}]})}function F(e){e.length>0?lt({selection:e,fade:!0,focus:-1}):d.selection.length>0&&lt({selection:e})}function Tt(){
v({...d.past.at(-1),past:d.past.slice(0,-1)})}function B({labels:e}){return d.given?[...e,d.given]:e}function D(e){let{variable:t,
isolated:n}=d;return n.size===0||t?.kind!=="classes"||n.has(t.codes[e])}var Te=5e4;function Ie({values:e,counts:t,log:n}){let[s,o,r,a]=[1/0,-1/0,0,!0],c=Math.ceil(e.length*e[0].length/Te),i=[];
for(let p of e)for(let w of p)!Number.isFinite(w)||(t||n)&&w===0||(a&&=Number.isInteger(w),s=Math.min(s,w),o=Math.max(o,
w),r++%c===0&&i.push(w));if(r===0)return{low:1,high:2,cut:[!1,!1],whole:a};let l=Float64Array.from(i).sort(),h=Math.floor(
l.length/100),[m,f]=[l[h],l[l.length-1-h]],u=[m-s,o-f].map(p=>h>0&&f>m&&p>(f-m)/2);return t&&([s,u[0]]=[0,!1]),{low:u[0]?
m:s,high:u[1]?f:o,cut:u,whole:a}}function _e(e){let t=s=>parseInt(s.slice(3,5),16),n=e.filter(s=>t(s)>60);return n.length>=
e.length/2?n:e}function ft({classes:e,unassigned:t},n){return n<e.length&&n!==t}function Ne({palette:e,ramp:t,ring:n},s){
if(!s)return{colors:[d.theme.accent],ticks:[],indexOf:()=>0};if(s.kind==="classes"){let{codes:_}=s,P=s.colors??e;return{
colors:P,ticks:[],indexOf:K=>ft(s,_[K])?_[K]%P.length:-1}}let{values:o,range:r,counts:a,log:c}=s,{low:i,high:l,cut:h,whole:m}=r?
{low:r[0],high:r[1],cut:[],whole:!1}:Ie(s),f=(_,P,z)=>({colors:_,ticks:P,ordered:s.kind==="numbers",indexOf(K,St){let Q=(o[St]??
o[0])[K];return!Number.isFinite(Q)||(a||c)&&Q===0?-1:Math.round(Math.max(0,Math.min(1,z(Q)))*(_.length-1))}});if(s.kind===
"angles"){let[_,P]=i<-1?[-.5,["\u2212\u03C0","0","\u03C0"]]:[0,["0","\u03C0","2\u03C0"]];return f(n,P,z=>((z/(2*Math.PI)-
_)%1+1)%1)}let[u,p]=c?[Math.log,Math.exp]:[Number,Number],[w,b]=[u(i),u(l)-u(i)||u(2)],y=Math.min(15,3+Math.max(0,Math.round(
Math.log10(Math.abs(w/b))))),[M,S,O]=[i,p(w+b/2),l>i?l:p(w+b)].map(_=>R(m&&l-i>20?Math.round(_):_,y)),k=[(h[0]?"\u2264 ":
"")+M,S,(h[1]?"\u2265 ":"")+O],I=d.theme.dark?_e(t):t;return f(I,k,_=>(u(_)-w)/b)}var ht;function G(e){let{variable:t,theme:n}=d;
return(ht?.variable!==t||ht.theme!==n)&&(ht={variable:t,theme:n,coloring:Ne(e.manifest,t)}),ht.coloring}function q(e,t,n=d.
active){let{colors:s,indexOf:o}=G(e);return s[o(t,n)]??d.theme.faint}function X(e,t,n){let{classes:s,codes:o,short:r}=t,
a=new Uint32Array(s.length+1);for(let m of o)a[m]++;let c=[...a.keys()].filter(m=>a[m]>0),i=c.sort((m,f)=>a[f]-a[m]).slice(
0,n).sort((m,f)=>m-f),l=t.colors??e.manifest.palette;return{entries:i.map(m=>({code:m,size:a[m],name:s[m]??"no label",short:r[m]??
"no label",color:ft(t,m)?l[m%l.length]:d.theme.faint})),unlisted:c.length-i.length}}function mt({values:e,counts:t,log:n}){
let s=r=>Math.max(...e.map(a=>a.filter(r).length));return[{name:"0",size:t||n?s(r=>r===0):0},{name:"no value",size:s(r=>!Number.
isFinite(r))}].filter(({size:r})=>r>0).map(r=>({...r,color:d.theme.faint}))}var $e=6;function Ce(e,t,n){let s=U(e,t,n)??"\u2013";return e.kind==="classes"||typeof s=="string"?String(s):e.counts&&s?
`${R(s)} (${C(e.counts[t],"count")})`:R(s,Math.abs(s)<100?4:6)}function Ht(e,t,n){let s=[...new Set([...e,d.variable??[]].
flat())].flatMap(o=>[T(o.name,"dt"),T(Ce(o,t,n),"dd")]);return g("dl","facts",...s)}function Wt({texts:e},t){return e.filter(
n=>n.texts[t]).map(({name:n,texts:s})=>g("p","text",g("span","muted",`${n} `),s[t]))}function Re({texts:e},t){return e.map(
n=>n.texts[t]).reduce((n,s)=>s.length>n.length?s:n)}function Gt(e,t,{clientX:n,clientY:s}){let[o,r]=[x("tooltip"),d.hover];
if(o.hidden=r<0,o.hidden)return;let a=g("div","row",H(q(e,r,t)),T(Y(e,r),"b")),c=[e.labels.slice(0,$e),d.given??[]].flat(),
i=g("div","texts",...Wt(e,r));E(o,a,Ht(c,r,t),i),o.style.left="0",i.scrollHeight>i.clientHeight&&o.append(g("p","muted",
"Click for the rest."));let l=(h,m,f)=>`${Math.max(0,h+14+m<f?h+14:h-14-m)}px`;o.style.top=l(s,o.offsetHeight,innerHeight),
o.style.left=l(n,o.offsetWidth,innerWidth)}function ut(e,t){v({focus:t}),e.forEach(n=>n.reveal(t))}function Fe(e,t){let{
neighborhood:n,layout:s}=t[d.active];if(!n?.truth.length)return[];let{truth:o,ranks:r}=n,a=e.manifest.neighborhood,c=r.filter(
f=>f<=a).length,i=e.neighbors.length===a&&" Crosses mark false neighbors.",{classes:l}=d,h=o.map((f,u)=>$("row",()=>{ut(
t,f),x("sample").querySelector("button")?.focus()},H(q(e,f)),g("span","lines",T(Y(e,f)),l&&g("span","name muted",String(
U(l,f)??"")),e.texts.length>0&&g("span","excerpt muted",Re(e,f))),g("span","number",N(r[u])))),m=t.length>1?`\u201C${s.title}\
\u201D`:"the map";return[g("p","",g("b","",`${c} of its ${o.length} true neighbors`),` ${c===1?"is":"are"} among its ${a}\
 nearest in ${m}.`),g("p","muted","Lines lead to the true neighbors, so long ones show a tear.",i),g("div","list",g("div",
"row head",g("span","name","True neighbor"),g("span","number","Rank in the map")),...h)]}function Vt(e,t){let n=x("sampl\
e");A(["focus","active","variable","given","theme"],()=>{let s=d.focus;n.hidden=s<0,!n.hidden&&E(n,g("div","row",H(q(e,s)),
T(Y(e,s),"h2"),$("",()=>v({focus:-1}),"Close")),Ht([...B(e),...e.measures],s,d.active),...Wt(e,s),...Fe(e,t))}),A(["focu\
s"],()=>it(n))}function V(e){let t=Math.imul(e+1,2654435761);return t=Math.imul(t^t>>>15,2246822507),(Math.imul(t^t>>>13,3266489909)>>>
0)/2**32}var dt=class{width=1;height=1;zoom=1;center=[0,0];yaw=0;pitch=0;leastZoom=.25;constructor(t,n){let s=t[0].length,
o=n.map(([i,l])=>(i+l)/2);this.fitted=new Uint8Array(s).fill(1);let r=Math.max(...n.map(([i,l])=>l-i));t.forEach((i,l)=>i.
forEach((h,m)=>{Math.abs(h-o[l])>(n[l][1]-n[l][0])/2+r/100&&(this.fitted[m]=0)}));let a=0;for(let i=0;i<s;i++){let l=0;for(let h=0;h<
t.length;h++)l+=(t[h][i]-o[h])**2;a=Math.max(a,l)}let c=Math.sqrt(a)||1;this.extent=r/c||1,this.leastZoom*=Math.min(1,this.
extent),this.solid=t.length===3,this.points=new Float32Array(3*s),t.forEach((i,l)=>i.forEach((h,m)=>this.points[3*m+l]=(h-
o[l])/c)),t.length===1&&t[0].forEach((i,l)=>this.points[3*l+1]=.2*this.extent*V(l)),this.span=[1,1],this.reset()}reset(){
[this.yaw,this.pitch]=this.solid?[.55,.45]:[0,Math.PI/2],this.zoom=this.solid?.9:1,this.basis().slice(0,2).forEach(([t,n,
s],o)=>{let[r,a]=[1/0,-1/0];for(let c=0;c<this.points.length;c+=3){if(!this.fitted[c/3])continue;let i=t*this.points[c]+
n*this.points[c+1]+s*this.points[c+2];r=Math.min(r,i),a=Math.max(a,i)}this.center[o]=(r+a)/2,this.span[o]=Math.max(a-r,.001*
this.extent)})}basis(){let[t,n,s,o]=[Math.sin(this.yaw),Math.cos(this.yaw),Math.sin(this.pitch),Math.cos(this.pitch)];return[
[n,-t,0],[t*s,n*s,o],[t*o,n*o,-s]]}scale(){return .9*this.zoom*Math.min(this.width/this.span[0],this.height/this.span[1])}matrix(){
let[[t,n,s],o]=[this.basis(),this.scale()];return[[...t.map(r=>r*o),this.width/2-this.center[0]*o],[...n.map(r=>-r*o),this.
height/2+this.center[1]*o],[...s,0]]}project(t,[n,s]=this.matrix()){let{points:o}=this,[r,a,c]=[o[3*t],o[3*t+1],o[3*t+2]];
return[n[0]*r+n[1]*a+n[2]*c+n[3],s[0]*r+s[1]*a+s[2]*c+s[3]]}toPlane([t,n]){let s=this.scale();return[this.center[0]+(t-this.
width/2)/s,this.center[1]-(n-this.height/2)/s]}fromPlane([t,n]){let s=this.scale();return[this.width/2+(t-this.center[0])*
s,this.height/2-(n-this.center[1])*s]}pan(t,n){this.center=this.toPlane([this.width/2-t,this.height/2-n])}turn(t,n){this.
yaw+=t/150,this.pitch=Math.max(-Math.PI/2,Math.min(Math.PI/2,this.pitch+n/150))}zoomAt(t,n){let s=this.toPlane(n);this.zoom=
Math.max(this.leastZoom,Math.min(1e6,this.zoom*t));let o=this.fromPlane(s);this.pan(n[0]-o[0],n[1]-o[1])}forEachOnScreen(t){
let[[n,s,o,r],[a,c,i,l],[h,m,f]]=this.matrix(),{points:u,width:p,height:w}=this;for(let b=0,y=0;b<u.length;b+=3,y++){let M=u[b],
S=u[b+1],O=u[b+2],k=n*M+s*S+o*O+r,I=a*M+c*S+i*O+l;k>=0&&k<p&&I>=0&&I<w&&t(y,k,I,h*M+m*S+f*O)}}pick([t,n],s,o,r){let[a,c]=[
-1,s*s];return this.forEachOnScreen((i,l,h,m)=>{let f=(l-t)*(l-t)+(h-n)*(h-n),u=this.solid&&f<o*o?m-1:f;u<c&&r(i)&&([a,c]=
[i,u])}),a}inside(t){let n=Array.from({length:Math.ceil(this.height)},()=>[]);t.forEach(([o,r],a)=>{let[c,i]=t[(a+1)%t.length],
l=Math.min(n.length-1,Math.max(r,i));for(let h=Math.max(0,Math.floor(Math.min(r,i)));h<=l;h++)n[h].push([o,r,c,i])});let s=[];
return this.forEachOnScreen((o,r,a)=>{let c=0;for(let i of n[Math.floor(a)]){let l=i[0],h=i[1],m=i[2],f=i[3];h>a!=f>a&&r<
l+(a-h)/(f-h)*(m-l)&&(c+=f>h?1:-1)}c!==0&&s.push(o)}),s}};function Kt({count:e,layouts:t,neighbors:n,manifest:s},o,r){let a=n.
map(p=>p[r]).filter(p=>p<e),c=new Float64Array(e);for(let p of t[o].axes)for(let w=0;w<e;w++)c[w]+=(p[w]-p[r])*(p[w]-p[r]);
let i=a.map(p=>c[p]),l=Math.max(0,...i),h=c.filter(p=>p>0&&p<=l).sort().filter((p,w,b)=>p!==b[w-1]),m=i.map(p=>Math.max(
0,h.indexOf(p))+1),u=[...h.subarray(0,n.length===s.neighborhood?a.length:0)].filter(p=>!i.includes(p)).map(p=>c.indexOf(
p));return{truth:a,ranks:m,impostors:u}}var pt=class{constructor(t,n){this.context=t.getContext("2d"),this.context.reset(),this.context.scale(t.width/n,t.width/
n),this.context.lineJoin="round"}stroke(t,n=[]){let{context:s}=this;s.setLineDash([]),Object.assign(s,{strokeStyle:`${d.
theme.ground}b0`,lineWidth:3}).stroke(),s.setLineDash(n),Object.assign(s,{strokeStyle:t,lineWidth:1.25}).stroke(),s.beginPath()}line(t,n,s){
t.forEach(o=>this.context.lineTo(...o)),this.stroke(n,s)}circle([t,n],s,o){this.context.arc(t,n,s,0,2*Math.PI),Object.assign(
this.context,{fillStyle:o}).fill(),this.stroke(d.theme.ink)}cross([t,n],s){for(let o of[s,-s])this.context.moveTo(t-s,n-
o),this.context.lineTo(t+s,n+o);this.stroke(d.theme.ink)}text(t,n){let{muted:s,font:o}=d.theme;Object.assign(this.context,
{fillStyle:s,font:`11px ${o}`,textAlign:"center",textBaseline:"middle"}),this.context.fillText(t,...n)}};function nt(e,t,n){
let s=r=>e.measureText(r.trimEnd()).width<=n,o=[""];for(let r of t.split(/(?<=\s)/).flatMap(a=>s(a)?a:[...a]))s(o.at(-1)+
r)?o[o.length-1]+=r:o.push(r);return o.map(r=>r.trim())}async function It({depths:e,features:t},{codes:n,count:s,wholeCodes:o,wholes:r},a){let[c,i]=[new Float64Array(s),new Float64Array(
1+Math.max(0,...r??[]))],l=(w,b)=>{let y=o?o[w]:0;n[w]<s&&(c[n[w]]+=b),y<i.length&&(i[y]+=b)},h=()=>{let w=[c.slice(),c.
map((b,y)=>i[r?.[y]??0]-b)];return[c,i].forEach(b=>b.fill(0)),w};n.forEach((w,b)=>l(b,1));let[m,f]=h(),u=[m,f].map(w=>w.
map(b=>1/b));if(e){e.forEach((b,y)=>l(y,b));let w=e.reduce((b,y)=>b+y,0)/e.length;u=h().map(b=>b.map(y=>w/Math.max(1,y)))}
let p=performance.now();for(let w of t){let{samples:b,values:y}=await w.load();for(let k=0;k<y.length;k++)l(b[k],y[k]);let[
M,S]=h(),O=e?1:Pe(y,n.length);for(let k=0;k<s;k++){if(m[k]===0||f[k]===0)continue;let[I,_]=[M[k]*u[0][k],S[k]*u[1][k]],P=.1+
1/m[k],z=O>0?(I-_)/O:0,K=e?Math.log2((I+P)/(_+P)):z,St=(u[0][k]+u[1][k])*(e?Math.max(I,_):1),Q={feature:w,score:K,inside:I+
w.offset,outside:_+w.offset};a(k,Q,z/Math.sqrt(St)||0)}performance.now()-p>50&&(p=await at().then(()=>performance.now()))}}
function _t({depths:e}){return({score:t})=>e?t:Math.abs(t)}async function Yt(e,t,n){let s=new Uint8Array(n).fill(1);for(let a of t)
s[a]=0;let o=[];await It(e,{codes:s,count:1},(a,c)=>o.push(c));let r=_t(e);return o.sort((a,c)=>r(c)-r(a)||a.feature.column-
c.feature.column)}function Pe(e,t){let n=e.reduce((r,a)=>r+a,0)/t,s=(t-e.length)*n*n;for(let r=0;r<e.length;r++)s+=(e[r]-
n)*(e[r]-n);let o=Math.sqrt(s/t);return o>Math.abs(n)*t*Number.EPSILON?o:0}var ze=3e7,De=3,Be=/\p{L}[\p{L}\p{M}\p{N}]+/gu,qt=/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u,
je=new Intl.Segmenter(void 0,{granularity:"word"});function Ue(e){let t=qt.test(e)?Array.from(je.segment(e),({segment:n})=>n).
join(" "):e;return new Set(t.toLowerCase().match(Be))}async function He({count:e,prose:t}){let n=new Map,[s,o]=[new Float32Array(
e),Math.ceil(ze/e/t.length)];for(let c=0;c<e;c++){let i=Ue(t.map(l=>l[c].slice(0,o)).join(" "));s[c]=i.size;for(let l of i){
let h=n.get(l);h?h.push(c):n.set(l,[c])}c%2e3===1999&&await at()}let r=new Float32Array(e).fill(1);return{features:[...n].
filter(([,c])=>c.length>=De).map(([c,i],l)=>{let h={samples:Uint32Array.from(i),values:r.subarray(0,i.length)};return{name:c,
column:l,offset:0,load:async()=>h}}),depths:s}}function gt({features:e,prose:t,depths:n,manifest:s}){let o=n&&s.features?.
named?["features","words"]:["words","features"],r=t.some(a=>a.some(c=>/\S\s+\S/.test(c)||qt.test(c)));return o.filter(a=>a===
"words"?r:e.length>0)}var We;async function st(e,t){return t==="words"?We??=He(e):e}async function Xt({count:e},t){let n=new Uint32Array(
e).fill(1);for(let o of(await t.load()).samples)n[o]=0;let s=[`with \u201C${t.name}\u201D`,"without"];return{kind:"class\
es",name:t.name,classes:s,short:s,codes:n,unassigned:1}}var Ge=2**32-1,te=1e3,Ve=100,wt={first:12,later:4,leastSize:25},Zt=120,Nt={score:.5,evidence:3.5,features:3};function bt({
codes:e,count:t}){let n=Array.from({length:t},(s,o)=>({code:o,size:0,members:[],name:"",description:""}));return e.forEach(
(s,o)=>{if(s>=t)return;let r=n[s].size++,a=r<Zt?r:Math.floor(V(o)*(r+1));a<Zt&&(n[s].members[a]=o)}),n.filter(({size:s})=>s>
0).sort((s,o)=>o.size-s.size).slice(0,te)}function Ke(e,t,n){let s=(a,c)=>{let i=0;for(let l=0;l<e.length;l++)i+=(e[l][a]-
c[l])**2;return i},o=[e.map(a=>a[t[0]])],r=a=>{let c=0;for(let i=0,l=1/0;i<o.length;i++){let h=s(a,o[i]);h>=l||(c=i,l=h)}
return c};for(;o.length<n;){let a=t.map(c=>[s(c,o[r(c)]),c]).sort((c,i)=>i[0]-c[0]);o.push(e.map(c=>c[a[a.length>>5][1]]))}
for(let a=0;a<10;a++){let c=t.map(r);o.forEach((i,l)=>{let h=t.filter((m,f)=>c[f]===l);h.length>0&&(o[l]=e.map(m=>h.reduce(
(f,u)=>f+m[u],0)/h.length))})}return r}function Ye({layouts:e},{codes:t},n,s){let o=[],r=new Map;for(let{code:c,size:i,members:l}of n.
slice(0,Ve)){let[h,m]=[o.length,Math.min(s,Math.floor(i/wt.leastSize))];if(m<2)continue;let f=Ke(e[0].axes,l,m);r.set(c,
u=>h+f(u)),o.push(...Array(m).fill(c))}return{codes:t.map((c,i)=>r.get(c)?.(i)??Ge),count:o.length,wholeCodes:t,wholes:o}}
async function Jt(e,t,n){let s=_t(e),o=Array.from({length:t.count},()=>[]);await It(e,t,(a,c,i)=>{s(c)<Nt.score||Math.abs(
i)<Nt.evidence||(o[a]=[...o[a],c].sort((l,h)=>s(h)-s(l)).slice(0,Nt.features))});let r=a=>e.depths?"":a>0?"\u2191":"\u2193";
for(let a of n)a.description=o[a.code].map(({feature:c,score:i})=>c.name+r(i)).join(", ")}async function*Qt(e,t,n){let s=n===
"features"||n==="words"?n:null,o={codes:t?.codes??new Uint32Array(e.count),count:t?.classes.length??1},r=bt(o);t&&(r=r.filter(
({code:a})=>ft(t,a)),r.forEach(a=>a.name=t.short[a.code]),s&&t.numbered&&o.count<=te&&await Jt(await st(e,s),o,r),yield r);
for(let a=t?wt.later:wt.first;s;a=wt.later){if(o=Ye(e,o,r,a),o.count===0)return;r=bt(o),await Jt(await st(e,s),o,r),yield r}}
function ee(e){let t=x("naming"),n=gt(e),s=n.map(c=>new Option(`${d.classes?"classes and ":""}top ${c}`,c));E(t,...s,new Option(
d.classes?"classes only":"yours only","classes"),new Option("none","none")),t.value=n.find(c=>c==="words"||e.manifest.features?.
named)??"classes";let o=()=>v({naming:t.value});t.addEventListener("change",o),o();let r={levels:Qt(e,null,"none"),asked:0},
a=async()=>{let c=r;for(;c.asked<d.levels;){c.asked++,t.ariaBusy="true";let{value:i}=await c.levels.next();if(c!==r)return;
i&&v({regions:[...d.regions,i]}),t.ariaBusy="false"}};A(["classes","naming"],()=>{r={levels:Qt(e,d.classes,d.naming),asked:0},
v({regions:[]}),a()}),A(["levels"],a)}var qe=2.2,Xe=4,$t={width:150,gap:5},Ze=40;function xt(e){return Math.min(Xe,1+Math.max(0,Math.floor(Math.log(e)/Math.log(
qe))))}function Je({points:e},{members:t,size:n}){let s=e.length/3,o=(m,f)=>Math.hypot(e[3*m]-e[3*f],e[3*m+1]-e[3*f+1],e[3*
m+2]-e[3*f+2]),r=(m,f,u)=>Float64Array.from(f,p=>o(m,p)).sort()[Math.floor(u*f.length)],a=t.filter((m,f)=>f%Math.ceil(t.
length/60)===0),c=a.map(m=>[r(m,a,.3),m]).sort((m,f)=>m[0]-f[0]).map(([,m])=>m),i=Array.from({length:400},(m,f)=>Math.floor(
V(f)*s)),l=r(c[0],t,.5);return i.filter(m=>o(c[0],m)<l).length/i.length>(1+n/s)/4?[]:c}var ne=new WeakMap;function Qe(e,t){
let n=ne.get(t)??new Map;return n.has(e)||ne.set(t,n.set(e,Je(e,t))),n.get(e)}function tn(e,t){let[[n,s],o]=[e[0],e.slice(
0,Ze)];if(Math.max(...o.map(c=>Math.hypot(c[0]-n,c[1]-s)))>2*t)return o;let a=o.map(c=>c[1]);return[[n,Math.min(...a)-t-
1],[n,Math.max(...a)+t+1]]}var se=new WeakMap;function en(){let{given:e}=d;if(!e)return[];let t=()=>bt({codes:e.codes,count:e.
classes.length}),n=se.get(e)??t().map(s=>({...s,name:e.classes[s.code]}));return se.set(e,n),n}var oe=new Map;function nn(e,t,n){
let s=oe.get(t+n);if(!s){let o=nt(e,n,$t.width);s={lines:o,halfWidth:Math.max(...o.map(r=>e.measureText(r).width))/2+$t.
gap},oe.set(t+n,s)}return s}function re(e,t){if(d.naming==="none")return[];let{ground:n,ink:s,accent:o,font:r}=d.theme,a=Math.
min(t.width,t.height)<320?10:12,c=t.matrix(),i=d.regions.slice(0,xt(t.zoom)),l=[{regions:en(),font:`700 ${a+1}px ${r}`,color:o},
...i.map((f,u)=>({regions:f,font:u===0?`600 ${a}px ${r}`:`italic ${a}px ${r}`,color:s}))],h=[],m=t.width*t.height/5;Object.
assign(e,{textAlign:"center",textBaseline:"middle",strokeStyle:`${n}ee`,lineWidth:4.5}),e.setLineDash([]);for(let f of l){
Object.assign(e,{font:f.font,fillStyle:f.color});for(let u of f.regions){let p=[u.name,u.description].filter(Boolean).join(
": ");if(!p)continue;let w=Qe(t,u).filter(D).map(O=>t.project(O,c)).filter(([O,k])=>O>0&&O<t.width&&k>0&&k<t.height);if(w.
length===0)continue;let{lines:b,halfWidth:y}=nn(e,f.font,p),M=b.length*(a+2)/2+$t.gap/2;if(4*y*M>m/2)continue;let S=tn(w,
M).map(([O,k])=>({text:p,x:Math.max(y,Math.min(t.width-y,O)),y:Math.max(M,Math.min(t.height-M,k)),halfWidth:y,halfHeight:M})).
find(({x:O,y:k})=>h.every(I=>Math.abs(O-I.x)>y+I.halfWidth||Math.abs(k-I.y)>M+I.halfHeight));S&&(b.forEach((O,k)=>{let I=S.
y+(k-(b.length-1)/2)*(a+2);e.strokeText(O,S.x,I),e.fillText(O,S.x,I)}),h.push(S),m-=4*y*M)}}return h.map(({text:f})=>f)}var sn=`#version 300 es
uniform vec4 rows[3];
uniform vec2 screen;
uniform float diameter;
// Where its alpha is 1, this replaces each point's own color.
uniform vec4 ink;
layout(location = 0) in vec3 position;
layout(location = 1) in vec4 color;
out vec3 tint;
out float radius;
void main() {
  vec4 point = vec4(position, 1.0);
  vec2 pixel = vec2(dot(rows[0], point), dot(rows[1], point));
  float depth = dot(rows[2], point);
  gl_Position = vec4((2.0 * pixel / screen - 1.0) * vec2(1.0, -1.0), 0.9 * depth, 1.0);
  radius = 0.5 * diameter * (1.0 - 0.3 * depth);
  gl_PointSize = 2.0 * radius + 1.0;
  tint = mix(color.rgb, ink.rgb, ink.a);
}`,on=`#version 300 es
precision mediump float;
uniform float opacity;
in vec3 tint;
in float radius;
out vec4 pixel;
void main() {
  float cover = min(1.0, radius + 0.5 - length(gl_PointCoord - 0.5) * (2.0 * radius + 1.0));
  if (cover < 0.12) discard;
  pixel = vec4(tint, 1.0) * cover * opacity;
}`,rn=2e4,yt=class{front=0;outline=null;constructor(t,n){this.gl=t,this.count=n.length/3,this.program=t.createProgram();
for(let[s,o]of[[t.VERTEX_SHADER,sn],[t.FRAGMENT_SHADER,on]]){let r=t.createShader(s);t.shaderSource(r,o),t.compileShader(
r),t.attachShader(this.program,r)}t.linkProgram(this.program),t.useProgram(this.program),t.bindBuffer(t.ARRAY_BUFFER,t.createBuffer()),
t.bufferData(t.ARRAY_BUFFER,n,t.STATIC_DRAW),t.vertexAttribPointer(0,3,t.FLOAT,!1,0,0),t.bindBuffer(t.ARRAY_BUFFER,t.createBuffer()),
t.vertexAttribPointer(1,4,t.UNSIGNED_BYTE,!0,0,0),t.bindBuffer(t.ELEMENT_ARRAY_BUFFER,t.createBuffer()),[0,1].forEach(s=>t.
enableVertexAttribArray(s)),t.enable(t.BLEND),this.shuffled=new Uint32Array(this.count);for(let s=0;s<this.count;s++){let o=Math.
floor(V(~s)*(s+1));this.shuffled[s]=this.shuffled[o],this.shuffled[o]=s}}setColors(t,n){let{gl:s}=this,o=new Uint32Array(
257);for(let a of t)o[256-(a>>>24)]++;for(let a=1;a<=256;a++)o[a]+=o[a-1];this.front=o[255],this.outline=this.front<=rn?
n:null;let r=new Uint32Array(this.count);for(let a of this.shuffled)r[o[255-(t[a]>>>24)]++]=a;s.bufferData(s.ARRAY_BUFFER,
t,s.DYNAMIC_DRAW),s.bufferData(s.ELEMENT_ARRAY_BUFFER,r,s.DYNAMIC_DRAW)}draw(t,n,s,o){let{gl:r,count:a,front:c,outline:i}=this,
l=u=>r.getUniformLocation(this.program,u);r.viewport(0,0,r.drawingBufferWidth,r.drawingBufferHeight),s===0&&r.clear(r.COLOR_BUFFER_BIT|
r.DEPTH_BUFFER_BIT),r.uniform4fv(l("rows"),t.matrix().flat()),r.uniform2f(l("screen"),t.width,t.height);let h=(u,p,w,b,y=[
0,0,0,0])=>{r.uniform1f(l("diameter"),2*w*r.drawingBufferWidth/t.width),r.uniform1f(l("opacity"),b),r.uniform4fv(l("ink"),
y);let[M,S]=[Math.round(u),Math.round(p)];S>M&&r.drawElements(r.POINTS,S-M,r.UNSIGNED_INT,4*M)},m=t.solid?1:Math.min(.9,
.55+.2*n),f=()=>{r.disable(r.DEPTH_TEST),r.blendFunc(r.ONE_MINUS_DST_ALPHA,r.ONE)};if(f(),t.solid&&(r.enable(r.DEPTH_TEST),
r.blendFunc(r.ONE,r.ONE_MINUS_SRC_ALPHA)),!i)h(s*c,o*c,n,m);else if(s===0){let u=Math.max(n,Math.min(3,30/Math.sqrt(c)));
h(0,c,u,1),f(),h(0,c,u+.8,1,[...i,1])}f(),h(c+s*(a-c),c+o*(a-c),n,m)}};var Ct=.15;function ot(e,t=0){return[0,1,2].reduce((n,s)=>{let[o,r]=[e,d.theme.ground].map(a=>parseInt(a.slice(1+2*s).slice(
0,2),16));return n|Math.round(o+t*(r-o))<<8*s},0)}function Rt({remark:e,dims:t,far:n}){let s=n>0?`zoom out for ${C(n,"fa\
r sample")}`:[];return[e??[],t===1?"1-D, so heights are random":[],s].flat()}function an(e){let t=new Map([["neighbor_re\
call","recall"],["distance_correlation","distance r"]]);return[...e.scores.flatMap(([s,o])=>t.has(s)?`${t.get(s)} ${o.toFixed(
2)}`:[]),...Rt(e)].join(" \xB7 ")}var Mt=class{cloud=g("canvas","");marks=g("canvas","");layer=null;outline={corners:[],
selection:null};neighborhood=null;drawn=0;step=1;frame=0;aiming=!1;constructor(t,n,s){this.data=t,this.index=n,this.layout=
t.layouts[n],this.camera=new dt(this.layout.axes,this.layout.bounds),this.step=Math.min(1,1e5/t.count),this.stage=g("div",
"stage",this.cloud,this.marks),Object.assign(this.stage,{tabIndex:0,role:"application"}),this.stage.ariaLabel=`Map ${this.
layout.title}. Arrows move, plus and minus zoom, Enter inspects, S selects.`;let o=g("div","name muted",an(this.layout));
s.append(g("figure","",g("figcaption","",T(this.layout.title,"h2"),o),this.stage)),this.resize(devicePixelRatio),this.startGraphics(),
this.cloud.addEventListener("webglcontextlost",r=>r.preventDefault()),this.cloud.addEventListener("webglcontextrestored",
()=>{this.startGraphics(),this.recolor()}),new ResizeObserver(()=>this.resize(devicePixelRatio)).observe(this.stage),A([
"variable","isolated","selection","fade","theme"],()=>this.recolor()),A(["focus"],()=>{this.neighborhood=d.focus<0?null:
Kt(t,n,d.focus)}),A(["focus","hover","regions","given","naming"],()=>this.drawMarks())}startGraphics(){let t=this.cloud.
getContext("webgl2",{antialias:!1,preserveDrawingBuffer:!0});t?this.layer=new yt(t,this.camera.points):this.stage.append(
g("p","muted","The map needs WebGL 2, which this browser has turned off."))}resize(t){let{camera:n,stage:s}=this;[n.width,
n.height]=[Math.max(1,s.clientWidth),Math.max(1,s.clientHeight)];for(let o of[this.cloud,this.marks])[o.width,o.height]=
[Math.ceil(n.width*t),Math.ceil(n.height*t)];this.redraw()}recolor(){let{colors:t,indexOf:n,ordered:s}=G(this.data),o=t.
map((f,u)=>ot(f)|(s?2+u:255)<<24),r=t.map(f=>ot(f,s?.65:.78)),a=ot(d.theme.faint),c=new Uint8Array(this.data.count).fill(
d.fade&&d.selection.length>0?0:1);for(let f of d.selection)c[f]=1;let i=new Uint32Array(this.data.count),l=d.isolated.size>
0||d.fade&&d.selection.length>0,h=l?ot(d.theme.muted,.4)|1<<24:a;for(let f=0;f<i.length;f++){let u=n(f,this.index);D(f)?
u<0?i[f]=c[f]?h:a:i[f]=(c[f]?o:r)[u]:i[f]=a}let m=ot(d.theme.ink,.2);this.layer?.setColors(i,l?[0,8,16].map(f=>(m>>f&255)/
255):null),this.redraw()}radius(){let{width:t,height:n,zoom:s}=this.camera,o=Math.min(5,.115*Math.min(t,n)/this.data.count**
.42);return Math.max(.5,Math.min(6,o*s**.6))}redraw(){this.drawn=0,this.stage.ariaBusy="true",xt(this.camera.zoom)>d.levels&&
v({levels:xt(this.camera.zoom)}),this.drawMarks(),this.frame||(this.frame=requestAnimationFrame(t=>this.drawMore(t)))}drawMore(t,n){
if(n!==void 0){let o=t-n<25?1.5:t-n>80?.6:1;this.step=Math.min(1,Math.max(this.step*o,3e4/this.data.count))}if(this.drawn===
1){this.frame=0,this.stage.ariaBusy="false";return}let s=this.drawn;this.drawn=Math.min(1,s+this.step),this.layer?.draw(
this.camera,this.radius(),s,this.drawn),this.frame=requestAnimationFrame(o=>this.drawMore(o,t))}paint(t,[n,s]){this.resize(
t.getTransform().a),this.layer?.draw(this.camera,this.radius(),0,1),this.drawMarks(!1);for(let o of[this.cloud,this.marks])
t.drawImage(o,n,s,this.camera.width,this.camera.height);this.resize(devicePixelRatio)}reveal(t){let{camera:n}=this,[s,o]=n.
project(t);s>0&&s<n.width&&o>0&&o<n.height||(n.center=n.toPlane([s,o]),this.redraw())}aim(t){this.aiming=this.stage.classList.
toggle("aiming",t),this.drawMarks()}drawMarks(t=!0){let{camera:n,outline:s}=this,o=new pt(this.marks,n.width);if([null,d.
selection].includes(s.selection)&&s.corners.length>0){let i=s.corners.map(l=>n.fromPlane(l));o.line([...i,i[0]],d.theme.
ink,[5,4])}if(n.solid&&n.width>300){let[i,l]=n.basis(),[h,m]=[36,n.height-34];["x","y","z"].forEach((f,u)=>{o.line([[h,m],
[h+19*i[u],m-19*l[u]]],d.theme.muted),o.text(f,[h+27*i[u],m-27*l[u]])})}let r=re(o.context,n).join("; ");this.marks.textContent!==
r&&(this.marks.textContent=r);let a=Math.max(2.5,this.radius()+.7),c=(i,l)=>o.circle(n.project(i),l,q(this.data,i,this.index));
if(this.neighborhood){let{truth:i,impostors:l}=this.neighborhood;i.forEach(h=>o.line([n.project(d.focus),n.project(h)],d.
theme.ink)),l.forEach(h=>o.cross(n.project(h),a-.5)),i.forEach(h=>c(h,a)),c(d.focus,a+2.5)}t&&d.hover>=0&&c(d.hover,a+1.5),
t&&this.aiming&&(o.cross([n.width/2,n.height/2],5),o.circle([n.width/2,n.height/2],Ct*Math.min(n.width,n.height),"transp\
arent"))}};var cn=5;function ie(e,t){let n=e.camera.inside(t).filter(D);e.outline={corners:n.length?t.map(s=>e.camera.toPlane(s)):[],
selection:n},v({active:e.index}),F(n),e.drawMarks()}function Z(e,t,n,s){e.camera.solid&&!s?(e.camera.turn(t,n),e.outline.
corners=[]):e.camera.pan(t,n),e.redraw()}function ae(e){let{stage:t,camera:n}=e,s=new Map,o={lasso:!1,slide:!1,moved:!1,
path:[]},r=i=>{let{left:l,top:h}=t.getBoundingClientRect();return[i.clientX-l,i.clientY-h]},a=i=>n.pick(r(i),i.pointerType===
"touch"?20:10,e.radius(),D),c=(i,l)=>{v({hover:i}),t.classList.toggle("pointing",i>=0),Gt(e.data,e.index,l)};t.addEventListener(
"pointerdown",i=>{t.setPointerCapture(i.pointerId),s.set(i.pointerId,r(i));let l=s.size===1,h=l&&i.button===0&&(d.lasso||
i.shiftKey);o.lasso&&!l&&(e.outline.corners=[]),o={lasso:h,slide:i.button>0,moved:!l,path:[r(i)]}}),t.addEventListener("\
pointermove",i=>{let[l,h]=[s.get(i.pointerId),r(i)];if(!l)return c(a(i),i);if(o.moved||=Math.hypot(h[0]-o.path[0][0],h[1]-
o.path[0][1])>cn,!o.moved)return;s.set(i.pointerId,h);let m=[...s].find(([f])=>f!==i.pointerId)?.[1];if(m){let f=([u,p])=>Math.
max(1,Math.hypot(u-m[0],p-m[1]));n.zoomAt(f(h)/f(l),[(l[0]+m[0])/2,(l[1]+m[1])/2]),Z(e,(h[0]-l[0])/2,(h[1]-l[1])/2,!0)}else
o.lasso?(o.path.push(h),e.outline={corners:o.path.map(f=>n.toPlane(f)),selection:null},e.drawMarks()):Z(e,h[0]-l[0],h[1]-
l[1],o.slide)}),t.addEventListener("pointerup",i=>{s.delete(i.pointerId)&&(o.moved&&o.lasso?ie(e,o.path):!o.moved&&!o.slide&&
(v({focus:a(i),active:e.index}),i.pointerType==="touch"&&c(d.focus,i)),o.lasso=!1)}),t.addEventListener("pointercancel",
i=>s.delete(i.pointerId)),addEventListener("scroll",()=>x("tooltip").hidden=!0),t.addEventListener("pointerleave",i=>i.pointerType===
"touch"||c(-1,i)),addEventListener("pointerdown",i=>c(-1,i)),t.addEventListener("contextmenu",i=>n.solid&&i.preventDefault()),
t.addEventListener("wheel",i=>{if(getComputedStyle(t).touchAction!=="none"&&!i.ctrlKey)return;i.preventDefault();let l=i.
deltaY*(i.deltaMode?30:1)*(i.ctrlKey?4:1);n.zoomAt(Math.exp(-Math.max(-300,Math.min(300,l))/450),r(i)),c(-1,i),e.redraw()},
{passive:!1})}function Ft(e){e.camera.reset(),e.camera.solid&&(e.outline.corners=[]),e.redraw()}function ce(e){let{stage:t,
camera:n}=e;t.addEventListener("keyup",s=>s.key==="Tab"&&e.aim(!0)),t.addEventListener("pointerdown",()=>e.aim(!1)),t.addEventListener(
"blur",()=>e.aim(!1)),t.addEventListener("keydown",s=>{let o=[n.width/2,n.height/2],r=Ct*Math.min(n.width,n.height),a=n.
solid&&!s.shiftKey?-20:30,c=(h,m)=>[o[0]+r*Math.cos(m/10),o[1]+r*Math.sin(m/10)],l={arrowleft:()=>Z(e,a,0,s.shiftKey),arrowright:()=>Z(
e,-a,0,s.shiftKey),arrowup:()=>Z(e,0,a,s.shiftKey),arrowdown:()=>Z(e,0,-a,s.shiftKey),"+":()=>n.zoomAt(1.3,o),"=":()=>n.
zoomAt(1.3,o),"-":()=>n.zoomAt(1/1.3,o),0:()=>Ft(e),enter:()=>v({focus:n.pick(o,1/0,e.radius(),D),active:e.index}),s:()=>ie(
e,Array.from({length:63},c))}[s.key.toLowerCase()];!l||s.ctrlKey||s.metaKey||s.altKey||(s.preventDefault(),l(),e.aim(!0),
e.redraw())})}function ln(e){if(typeof e=="number")return String(e);let t=/^\s*[=+\-@].|^[\t\r]/s.test(e)&&!/^[+-]?\d*\.?\d+(e[+-]?\d+)?$/i.
test(e)?`'${e}`:e;return/[",;\t\r\n]/.test(t)?`"${t.replaceAll('"','""')}"`:t}function hn(e){for(let t=6;;t++){let n=Number(
e.toPrecision(t));if(Math.fround(n)===e)return n}}function Pt(e,t){let n=t.map(s=>`${s.map(ln).join()}
`).join("");ct(new Blob([/\P{ASCII}/u.test(n)?"\uFEFF":"",n],{type:"text/csv"}),e)}function le(e){let[{layouts:t,texts:n,
nameOf:s},o]=[e,B(e)],r=t.flatMap(({title:i,axes:l})=>l.map((h,m)=>(t.length>1?`${i} `:"")+"xyz"[m])),a=t.flatMap(i=>i.axes),
c=d.selection.map(i=>[s(i),...a.map(l=>hn(l[i])),...o.map(l=>U(l,i)??""),...n.map(l=>l.texts[i])]);Pt("selection.csv",[[
"sample",...r,...[...o,...n].map(({name:i})=>i)],...c])}function he(e){let t=e.map(({feature:n,score:s,inside:o,outside:r},a)=>[
a+1,n.name,s,o,r]);Pt("markers.csv",[["rank","feature","score","inside","outside"],...t])}function fe({count:e,nameOf:t},n){
let s=Array.from({length:e},(o,r)=>[t(r),U(n,r)??""]);Pt("names.csv",[["sample","region"],...s])}var fn=80;function mn({count:e},t){let n=d.given?.classes??[],s=n.includes(t)?n:[...n,t],r=(d.given?.codes??new Uint32Array(
e)).map(c=>c<n.length?c:s.length),a=s.indexOf(t);for(let c of d.selection)r[c]=a;return{kind:"classes",name:"your names",
classes:s,short:s,codes:r}}function me(e){let t=Object.assign(g("input",""),{type:"text",maxLength:fn});t.placeholder=t.
ariaLabel="A name for these";let n=()=>{let s=t.value.trim();if(!s)return t.focus();t.value="",t.blur(),lt({given:mn(e,s),
selection:[]})};return t.addEventListener("keydown",s=>s.key==="Enter"&&!s.isComposing&&n()),g("div","row",t,$("",n,"Nam\
e"))}function ue(e){let t=null,n=d.given;addEventListener("beforeunload",s=>d.given&&d.given!==t&&s.preventDefault()),A(
["given"],()=>{let{given:s}=d;if(n&&d.variable===n&&W(s),n=s,x("given").hidden=!s,!s)return;let{entries:o}=X(e,s,1/0),r=o.
filter(({code:c})=>c<s.classes.length).map(({code:c,name:i,size:l})=>$("row",()=>F([...s.codes.keys()].filter(m=>s.codes[m]===
c)),T(i),g("span","number muted",N(l)))),a=()=>fe(e,t=s);E(x("given"),g("div","row",g("h2","name","Your names"),$("",a,"\
Save names")),g("div","list classes",...r))})}var un=500,dn=12,pn=200,kt;async function rt(e,t){let n=d.variable;kt=t;let s=await jt(e,t);kt===t&&d.variable===n&&W(s)}
function gn(e){let t=x("color"),n=[],s=e.features.length<=pn?e.features:[],o=(i,l)=>l.length>0&&Object.assign(g("optgrou\
p","",...l.map(({name:h})=>new Option(h))),{label:i}),[r,a]=[new Option,new Option("Find a feature\u2026")];A(["given"],
()=>{n=[...B(e),...e.measures,null],E(t,o("Labels",B(e)),o("Measures",e.measures),new Option("one color"),o("Features",s),
r,e.features.length>s.length&&a)});let c=()=>{let i=n.indexOf(d.variable),l=kt&&d.variable?.kind==="numbers"?s.indexOf(kt):
-1;r.text=d.variable?.name??"",r.hidden=r.disabled=i>=0||l>=0,t.selectedIndex=i>=0?i:l>=0?n.length+l:r.index};t.addEventListener(
"change",()=>{let i=t.selectedIndex;if(i<n.length)return W(n[i]);if(i<r.index)return rt(e,s[i-n.length]);c(),x("search").
focus()}),A(["variable","given"],c)}function wn(e){e.addEventListener("keydown",t=>{let n=[...e.children],s=n.indexOf(t.
target),o=n[{ArrowUp:s-1,ArrowDown:s+1,Home:0,End:n.length-1}[t.key]??-1];o&&(t.preventDefault(),o.focus())}),e.addEventListener(
"focusin",({target:t})=>e.querySelectorAll("button").forEach(n=>n.tabIndex=n===t?0:-1))}function bn(e,t){let{entries:n}=X(
e,t,1/0),s=u=>{let p=new Set(d.isolated);p.delete(u)||p.add(u),v({isolated:p})},o=Object.assign(g("input",""),{type:"sea\
rch",hidden:n.length<=dn});o.placeholder=o.ariaLabel=`Filter ${N(n.length)} classes`;let[r,a]=[g("div","list classes"),g(
"p","muted")],i=g("div","row",$("",()=>F([...t.codes.keys()].filter(D)),"Select these"),$("",()=>v({isolated:new Set}),"\
Show all")),l=[],h=()=>new Map(d.classes===t?d.regions[0]?.map(({code:u,description:p})=>[u,p]):[]),m=()=>{let u=h();for(let{
code:p,row:w,description:b}of l)w.ariaPressed=String(d.isolated.has(p)),E(b,u.get(p)?` ${u.get(p)}`:null);i.hidden=!r.classList.
toggle("isolating",d.isolated.size>0)},f=()=>{let[u,p]=[o.value.trim().toLowerCase(),h()],w=n.filter(({code:M,name:S})=>`${S}\
 ${p.get(M)??""}`.toLowerCase().includes(u));l=[...w].sort((M,S)=>S.size-M.size).slice(0,un).sort((M,S)=>M.code-S.code).
map(({code:M,name:S,color:O,size:k},I)=>{let _=g("span","muted"),P=g("span","name",S,_),z=$("row",()=>s(M),H(O),P,g("spa\
n","number muted",N(k)));return z.tabIndex=I===0?0:-1,{code:M,row:z,description:_}}),E(r,...l.map(({row:M})=>M));let y=w.
length-l.length;a.hidden=y===0&&l.length>0,E(a,y>0?`And ${C(y,"smaller group")}.`:l.length===0&&"No class matches."),m()};
return o.addEventListener("input",f),wn(r),f(),{nodes:[o,r,a,i],refresh:m}}function xn(e,t){let{about:n}=t,{colors:s,ticks:o}=G(
e),r=g("div","ramp");r.style.background=`linear-gradient(to right, ${s.join()})`;let a=g("div","",r,g("div","spread",...o.
map(i=>g("span","number",i)))),c=mt(t).map(({name:i,color:l,size:h})=>g("div","row",H(l),T(i),g("span","number muted",N(
h))));return{nodes:[a,...c,n?g("p","muted",n):null],refresh(){}}}function de(e){gn(e);let t=null;A(["variable","theme"],
()=>{let{variable:n}=d;t=n&&(n.kind==="classes"?bn(e,n):xn(e,n)),E(x("legend"),...t?.nodes??[])}),A(["variable","theme",
"isolated","regions"],()=>t?.refresh())}function Et(e,t,...n){let s=document.createElementNS("http://www.w3.org/2000/svg",e);return Object.entries(t).forEach(([
o,r])=>s.setAttribute(o,String(r))),s.append(...n),s}function yn(e){let[t,n,s,o]=[42,306,6,86],r=e.map(([,p])=>p),[a,c]=[
Math.min(...r),Math.max(...r)],[[i],[l,h]]=[e[0],e[e.length-1]],m=e.map(([p,w])=>[t+(n-t)*(p-i)/(l-i||1),o-(o-s)*(w-a)/(c-
a||1)]),f=(p,w,b,y="end")=>Et("text",{x:w,y:b,"text-anchor":y},p),u=`The cost went from ${R(r[0])} to ${R(h)}.`;return Et(
"svg",{class:"curve",viewBox:"0 0 308 104",role:"img","aria-label":u},Et("path",{d:`M${t} ${s}V${o+2}H${n}`}),Et("polyli\
ne",{points:m.join(" ")}),f(R(c),t-5,s+6),f(R(a),t-5,o+2),f(R(i),t,102,"start"),f(R(l),n,102),f("cost at each step",(t+n)/
2,102,"middle"))}function Mn({layouts:e}){let t=g("select","",...e.map(({title:o})=>new Option(o)));t.ariaLabel="Map",t.
addEventListener("change",()=>v({active:t.selectedIndex}));let[n,s]=[g("div",""),g("pre","")];x("recipe").hidden=!e.some(
({history:o,settings:r})=>o.length>1||r),E(x("recipe"),g("div","row",g("h2","","How it was made"),e.length>1&&t),n,s),A(
["active"],()=>{let{history:o,settings:r}=e[d.active];t.selectedIndex=d.active,[n.hidden,s.hidden]=[o.length<2,!r],E(n,o.
length>1&&yn(o)),E(s,...r.split(/(\s+)/).map(a=>a.trim()?g("span","",a):a))})}function zt({features:e,manifest:t}){let n=t.
features?.total??0;return`${e.length===n?"all":`${N(e.length)} of the`} ${C(n,"feature")}`}function kn(e){let{features:t,
notes:n}=e.manifest,s=t&&e.features.length<t.total?": those that vary most across the map":"",o=[t?`It holds ${zt(e)}${s}\
.`:[],n].flat();x("contents").hidden=o.length===0,E(x("contents"),g("h2","","This page"),g("p","muted",o.join(" ")))}function pe(e){
Mn(e),kn(e)}var L={density:3,margin:16,caption:40,line:16,gap:4,widestName:260,bar:170,mostClasses:80};function J(e,t=!1,n=d.theme.ink){
Object.assign(e,{font:`${t?"600 ":""}13px ${d.theme.font}`,fillStyle:n})}function En(e){let{variable:t,isolated:n,theme:s}=d;
if(t?.kind!=="classes")return t?mt(t):[];let o=X(e,t,1/0).entries.filter(({code:i})=>!n.size||n.has(i)),a=[...o].sort((i,l)=>l.
size-i.size).slice(0,L.mostClasses).sort((i,l)=>i.code-l.code).map(({short:i,color:l})=>({name:i,color:l})),c=o.length-a.
length;return c?[...a,{name:`and ${N(c)} smaller`,color:s.ground}]:a}function ge(e,t,n,s){let{variable:o}=d;if(!o)return n;
let r=n,a=(m,f,u)=>{e.fillText(m,f,u),r=Math.max(r,f+e.measureText(m).width+L.margin)};J(e,!0);let c=nt(e,o.name,L.widestName);
c.forEach((m,f)=>a(m,n,18+f*L.line));let i=24+c.length*L.line,[l,h]=[n,i];if(o.kind!=="classes"){let{colors:m,ticks:f}=G(
t),u=e.createLinearGradient(0,i+L.bar,0,i);m.forEach((p,w)=>u.addColorStop(w/(m.length-1),p)),Object.assign(e,{fillStyle:u}).
fillRect(n,i,10,L.bar),J(e),f.forEach((p,w)=>a(p,n+17,i+L.bar*(1-w/2))),h+=L.bar+L.line+L.gap}for(let{name:m,color:f}of En(
t)){J(e,!1,f);let u=nt(e,m,L.widestName);h+u.length*L.line>s&&([l,h]=[r,i]),e.beginPath(),e.arc(l+5,h,5,0,2*Math.PI),e.fill(),
J(e),u.forEach((p,w)=>a(p,l+17,h+w*L.line)),h+=u.length*L.line+L.gap}return r}function vn({camera:e,outline:t}){let n=130,
s=r=>n=Math.max(n,Math.abs(r-e.width/2)),o=d.naming==="none"?L.margin:80;return e.forEachOnScreen((r,a)=>s(a)),t.selection===
d.selection&&t.corners.forEach(r=>s(e.fromPlane(r)[0])),e.solid?e.width:Math.min(e.width,Math.ceil(2*(n+o)))}function we(e){
let{data:t}=e[0],{perRow:n}=t.manifest,s=Math.max(...e.map(vn)),o=Math.max(...e.map(({camera:m})=>m.height))+L.caption,r=Math.
max(300,o*Math.ceil(e.length/n)),a=document.createElement("canvas"),c=a.getContext("2d"),i=s*n+L.margin,l=ge(c,t,i,r),h=Math.
min(L.density,Math.sqrt(16e6/(l*r)));Object.assign(a,{width:l*h,height:r*h}),c.scale(h,h),Object.assign(c,{fillStyle:d.theme.
ground,textBaseline:"middle"}).fillRect(0,0,l,r),e.forEach((m,f)=>{let[u,p]=[f%n*s,Math.floor(f/n)*o];c.save(),c.beginPath(),
c.rect(u,p,s,o),c.clip(),J(c,!0),c.fillText(m.layout.title,u+L.margin,p+18,s-L.margin),J(c,!1,d.theme.muted),c.fillText(
Rt({...m.layout,far:0}).join(" \xB7 "),u+L.margin,p+35,s-L.margin),m.paint(c,[u+(s-m.camera.width)/2,p+L.caption]),c.restore()}),
ge(c,t,i,r),a.toBlob(m=>m&&ct(m,"map.png"))}var Sn=4,An={neighbor_recall:{title:"Neighbor recall",meaning:"The share of a sample's nearest neighbors that stay its n\
earest in the map.",reading:e=>`On average, ${j(e)} of a sample's nearest neighbors stay its nearest in the map.`},false_gaps:{
title:"False gaps",meaning:"The share of links between neighbors in the data that cross empty space in the map. Lower is\
 better.",reading:e=>`${j(e)} of the links between neighbors in the data cross empty space in the map. Lower is better: \
the more there are, the less a gap between clusters means.`,lowIsGood:!0},trustworthiness:{title:"Trustworthiness",meaning:"\
Near 1 when samples that are close in the map are close in the data."},continuity:{title:"Continuity",meaning:"Near 1 wh\
en samples that are close in the data stay close in the map."},distance_correlation:{title:"Distance correlation",meaning:"\
How well distances in the map follow those in the data.",reading(e){return e>=.8?"Long distances in the map follow those\
 in the data closely.":e>=.5?"Long distances in the map are only a rough guide to those in the data.":"Do not read much \
into how far apart the clusters are."}},distance_rank_correlation:{title:"Distance rank correlation",meaning:"How well t\
he map keeps which pairs are farther apart."},label_accuracy:{title:"Label accuracy",meaning:"The share of samples that \
have the commonest label around them in the map.",reading:e=>`${j(e)} of samples have the commonest label around them in\
 the map.`},label_r2:{title:"Label R\xB2",meaning:"The share of a measurement's variance that the samples around each on\
e in the map predict. 1 is best."},deviance_explained:{title:"Deviance explained",meaning:"How well a map of half of the\
 counts predicts the other half. A random map scores 0. Most of the deviance is counting noise, so good maps also score \
far below 1, and small differences matter.",digits:4},reproducibility:{title:"Reproducibility",meaning:"Near 1 when a ma\
p of a subsample has the same layout."}};function be(e){let[t]=e.split(" "),n=An[t];return n&&{...n,title:n.title+e.slice(
t.length)}}function xe(e,t,n,s=!1){let o=s&&g("span","best","best");return g("div","row",e,o,Dt(t),g("b","number",t.toFixed(
n)))}function Ln(e,t){let n=t.flatMap(({title:l,scores:h})=>h.filter(m=>m[0]===e).map(([,m])=>({title:l,value:m}))),s=l=>n.
map(({value:h})=>Number(h.toFixed(l))),o=be(e),r=o?.digits??2;for(;new Set(s(r)).size<new Set(s(Sn)).size;)r++;let a=s(r),
c=o!==void 0&&new Set(a).size>1,i=o?.lowIsGood?Math.min(...a):Math.max(...a);return n.map(({title:l,value:h},m)=>xe(T(l),
h,r,c&&a[m]===i))}function ye({layouts:e}){let t=[...new Map(e.flatMap(({scores:s})=>s))].map(([s,o])=>{let{title:r=s.replaceAll(
"_"," "),meaning:a="",reading:c,digits:i=2}=be(s)??{};if(e.length===1){let l=xe(T(r),o,i);return g("div","",l,g("p","mut\
ed",c?.(o)??a))}return g("div","",g("h3","",T(r)),g("p","muted",a),...Ln(s,e))}),n=[...new Set(e.map(({space:s})=>s))].filter(
Boolean);x("scores").hidden=t.length===0,E(x("scores"),g("h2","",`How far to trust ${e.length>1?"these maps":"this map"}`),
...t,n.length>0&&g("p","muted",`Measured in: ${n.join("; ")}.`))}var Me=6,On=5,ke=50;function vt(e,t,n){let s=[[],[],[],[]],o=n.toLowerCase();for(let r=0;r<e;r++){let a=t(r),c=a.toLowerCase().
indexOf(o);c>=0&&s[a===n?0:a.length===n.length?1:c===0?2:3].push(r)}return s}function Tn(e,t){let n=e.toLowerCase().indexOf(
t.toLowerCase()),[s,o]=[Math.max(0,n-ke),n+t.length+ke];return(s>0?"\u2026":"")+e.slice(s,o)+(o<e.length?"\u2026":"")}function In(e,t,n,s){
let o=[],[r,a]=[0,0],c=(u,p,w=0)=>{let b=u.flatMap((y,M)=>y.slice(0,s).map(S=>({index:S,tier:M}))).slice(0,s);o.push(...b.
map(({index:y,tier:M})=>({...p(y),tier:w+M}))),r+=b.length,a+=u.reduce((y,{length:M})=>y+M,0)},i=(u,p)=>{let w=u.reduce(
(y,{length:M})=>y+M,0),b=()=>F(u.flat().sort((y,M)=>y-M));w>1&&o.push({name:`Select all ${C(w,p)} with \u201C${n}\u201D`,
kind:"",tier:4,choose:b})},{features:l}=e;c(vt(l.length,u=>l[u].name,n),u=>({name:l[u].name,kind:"feature",choose:()=>rt(
e,l[u])}));for(let u of B(e).filter(p=>p.kind==="classes")){let p=w=>(u.numbered?`${u.name} `:"")+u.classes[w];c(vt(u.classes.
length,p,n),w=>({name:p(w),kind:u.numbered?"class":u.name,choose:()=>v({variable:u,isolated:new Set([w])})}))}let h=e.manifest.
names===void 0&&n.replace(/^sample\s*#?/i,"").replaceAll(",",""),m=vt(e.count,e.nameOf,h||n);c(m,u=>({name:Y(e,u),kind:"\
sample",choose:()=>ut(t,u)})),h===!1&&i(m,"sample");for(let{name:u,texts:p}of e.texts){let w=vt(e.count,b=>p[b],n);i(w,"\
text"),c(w,b=>({name:Tn(p[b],n),kind:u,choose:()=>ut(t,b)}),4)}o.sort((u,p)=>u.tier-p.tier);let f=`These are ${N(r)} of ${N(
a)} matches. Show more`;return a>r?[...o,{name:f,kind:"",tier:1/0}]:o}function Ee(e,t){let[n,s]=[x("search"),x("matches")],
o=[e.texts.length>0&&"text",e.features.length>0&&"feature",e.labels.some(({kind:f})=>f==="classes")&&"class","sample"].filter(
Boolean);n.placeholder=n.ariaLabel=`Find a ${o.slice(0,3).join(", ").replace(/, (\w+)$/," or $1")}`;let r=[],[a,c]=[0,Me],
i=f=>{s.hidden=!f,n.ariaExpanded=String(f)},l=()=>{let f=r.map(({name:u,kind:p},w)=>{let b=g("div","row",T(u),g("span","\
muted",p));return b.addEventListener("click",()=>m(w)),Object.assign(b,{id:`match${w}`,role:"option",ariaSelected:String(
w===a)})});E(s,...f,f.length===0&&g("div","muted","Nothing on this page matches.")),n.setAttribute("aria-activedescendan\
t",f[a]?.id??""),f[a]?.scrollIntoView({block:"nearest"})},h=(f,u)=>{let p=n.value.trim();i(p!==""),!s.hidden&&([r,c,a]=[
In(e,t,p,f),f,u],l())},m=f=>{let u=r[f].choose;if(!u)return h(c*On,f);u(),n.select(),i(!1)};n.addEventListener("input",()=>h(
Me,0)),n.addEventListener("keydown",f=>{if(f.isComposing)return;if(s.hidden)return f.key==="ArrowDown"&&h(c,0);let u=["A\
rrowUp","Enter","ArrowDown"].indexOf(f.key)-1;f.key==="Escape"?(f.stopPropagation(),i(!1)):u>=-1&&r.length>0&&(f.preventDefault(),
a=(a+u+r.length)%r.length,u===0?m(a):l())}),n.addEventListener("blur",()=>i(!1)),s.addEventListener("mousedown",f=>f.preventDefault())}var _n=10;function Nn(){let{selection:e,classes:t}=d;if(!t)return null;let n=new Map;for(let o of e){let r=U(t,o)??"no l\
abel";n.set(r,(n.get(r)??0)+1)}let s=[...n].sort((o,r)=>r[1]-o[1]).slice(0,3).filter(([,o],r)=>r===0||o>=e.length/100);return g(
"dl","facts",...s.flatMap(([o,r])=>[g("dt","number",j(r/e.length)),T(t.numbered&&o!=="no label"?`${t.name} ${o}`:o,"dd")]))}
function $n({count:e,measures:t,layouts:n}){let s=t.find(({name:l})=>l==="neighbor recall")?.values[d.active],o=l=>{let[
h,m]=[0,0];for(let f of l)Number.isFinite(f)&&([h,m]=[h+f,m+1]);return h/m},r=s?o(d.selection.map(l=>s[l])):NaN;if(!s||Number.
isNaN(r))return null;let a=n.length>1?`\u201C${n[d.active].title}\u201D`:"The map",c=j(new Map(n[d.active].scores).get("\
neighbor_recall")??o(s)),i=d.selection.length===e?`${a} keeps ${c} of their true neighbors.`:`${a} keeps ${j(r)} of thei\
r true neighbors, and ${c} overall.`;return g("p","muted",i)}function Cn(e,t,n){let s=t!==e,o=(...u)=>u.map(p=>g("span",
"number",p)),r=({feature:u,score:p,inside:w,outside:b})=>{let y=async()=>s?W(await Xt(e,u)):rt(e,u),M=[w,b].map(S=>t.depths&&
S<1?S.toFixed(2):R(S));return $("row",y,T(u.name),...o(...M,p.toFixed(2).replace(/^-(0\.00)$/,"$1").replace("-","\u2212")))},
[a,c]=t.depths?["log\u2082 ratio","Poisson rate ratio, in counts per sample of mean depth"]:["diff. / \u03C3","standardi\
zed difference of the means"],i=g("div","list markers",g("div","row head",g("span","name",s?"Word":"Feature"),...o("insi\
de","outside",a))),l=()=>{let u=i.children.length-1;i.append(...n.slice(u,u+_n).map(r)),h.hidden=i.children.length>n.length},
h=$("",l,s?"More words":"More features");l();let m=s?"Ranked by the share of texts that have the word, allowing for thei\
r length.":`Ranked by ${c}. This page holds ${zt(e)}.`,f=g("div","row",h,$("",()=>he(n),"Save markers"));return[i,f,g("p",
"muted",m)]}function ve(e){let[t,n,s]=[g("h2","name"),g("div","stack"),g("div","stack")],o=Object.assign(g("input",""),{
type:"checkbox"});o.addEventListener("change",()=>v({fade:o.checked}));let r=gt(e),a=g("select","",...r.map(i=>new Option(
`The ${i} that set them apart`,i)));Object.assign(a,{hidden:r.length<2,ariaLabel:"What to rank"}),E(x("selection"),g("di\
v","row",t,$("",()=>le(e),"Save CSV"),$("",()=>F([]),"Clear")),n,me(e),a,s,g("label","row",o,"Fade the other samples")),
A(["fade"],()=>o.checked=d.fade),A(["selection","classes","active"],()=>{d.selection.length>0&&E(n,Nn(),$n(e))}),A(["var\
iable"],()=>{for(let i of s.querySelectorAll(".markers button"))i.ariaPressed=String(i.firstChild?.textContent===d.variable?.
name)});let c=async()=>{let[{selection:i},l]=[d,a.selectedIndex];if(i.length===0||r.length===0)return;if(i.length===e.count)
return E(s,"Leave some samples out, to compare these with.");E(s,`Ranking the ${r[l]}\u2026`);let h=await st(e,r[l]),m=await Yt(
h,i,e.count);i===d.selection&&l===a.selectedIndex&&E(s,...Cn(e,h,m))};a.addEventListener("change",c),A(["selection"],()=>{
x("selection").hidden=d.selection.length===0,E(t,C(d.selection.length,"sample")),c(),it(x("selection"))})}function Rn(e){x("move").addEventListener("click",()=>v({lasso:!1})),x("lasso").addEventListener("click",()=>v({lasso:!0})),
x("reset").addEventListener("click",()=>e.forEach(Ft)),x("export").addEventListener("click",()=>we(e)),x("undo").addEventListener(
"click",Tt),A(["past"],()=>x("undo").toggleAttribute("disabled",d.past.length===0)),A(["lasso"],()=>{x("move").ariaPressed=
String(!d.lasso),x("lasso").ariaPressed=String(d.lasso),document.body.classList.toggle("lassoing",d.lasso)}),Lt.addEventListener(
"change",()=>v({theme:Ot()})),addEventListener("keydown",t=>{let{target:n}=t,s=n instanceof HTMLInputElement&&n.type!=="\
checkbox";t.key==="Escape"&&!(s&&n.value&&n.id!=="search")&&(F([]),v({focus:-1,isolated:new Set})),!s&&(t.key==="z"&&(t.
ctrlKey||t.metaKey)&&Tt(),t.key==="/"&&(t.preventDefault(),x("search").focus()))})}function Fn({neighbors:e,features:t,texts:n}){
E(x("hint"),e.length?"Click a point to see its true neighbors. ":"Click a point to inspect it. ",`Lasso a region to ${t.
length+n.length?"see what sets it apart, and ":""}name it or save it.`),A(["focus","selection"],()=>x("hint").hidden=d.focus>=
0||d.selection.length>0)}async function Pn(){let e=await Bt(),{count:t,total:n,perRow:s,features:o}=e.manifest;d.variable=
e.labels[0]??null,d.classes=e.labels.find(c=>c.kind==="classes")??null,A(["variable"],()=>{let{variable:c}=d;c?.kind==="\
classes"&&e.labels.includes(c)&&v({classes:c})});let r=x("maps");r.style.setProperty("--per-row",String(s)),document.body.
classList.toggle("several",e.layouts.length>1);let a=e.layouts.map((c,i)=>new Mt(e,i,r));a.forEach(ae),a.forEach(ce),Rn(
a),Ee(e,a),de(e),Vt(e,a),ve(e),Fn(e),ue(e),ye(e),pe(e),ee(e),E(x("subtitle"),t<n&&`${N(t)} of `,C(n,"sample"),o?` \xB7 ${C(
o.total,"feature")}`:""),document.body.ariaBusy="false"}Pn().catch(e=>{throw E(x("subtitle"),"This page is incomplete, o\
r the browser is older than 2024."),e});
