function g(e,t,...n){let o=document.createElement(e);return t&&(o.className=t),v(o,...n),o}function v(e,...t){e.replaceChildren(
...t.flatMap(n=>n||[]))}function b(e){return document.getElementById(e)}function C(e,t,...n){let o=g("button",e,...n);return o.
addEventListener("click",t),o}function I(e,t="span"){return g(t,"name",e)}function G(e){let t=g("span","swatch");return t.
style.background=e,t}function ee(e){let t=g("span","");return t.style.width=`${100*Math.max(0,Math.min(1,e))}%`,g("span",
"meter",t)}function N(e){return e.toLocaleString("en-US")}function z(e,t=3){let n=Math.abs(e),o=n>=1e4;return(n>=1e12||n<
.001&&n>0?e.toExponential(t-1):(e+0).toLocaleString("en-US",n>=10**t||Number.isInteger(e)?{useGrouping:o,maximumFractionDigits:0}:
{useGrouping:o,maximumSignificantDigits:t})).replaceAll("-","\u2212")}function j(e){return`${Math.round(100*Number(e.toFixed(
2)))}%`}function F(e,t){return`${N(e)} ${t}${e===1?"":"s"}`}function ft(e){let[t,n]=[e.parentElement,b("maps")],o=getComputedStyle(
n).position==="sticky",s=o?n.getBoundingClientRect().bottom:t.getBoundingClientRect().top,[r,a]=[e.getBoundingClientRect().
top-s,innerHeight-s];e.hidden||r>=-1&&r<.6*a||(o?e.scrollIntoView():t.scrollBy(0,r-.3*a))}function ne(){return new Promise(
e=>setTimeout(e))}function ut(e,t){let n=Object.assign(g("a",""),{href:URL.createObjectURL(e),download:t});n.click(),setTimeout(
()=>URL.revokeObjectURL(n.href),6e4)}var Ve=[...document.querySelectorAll(".blob")];function nt(e,t){let n=atob((Ve[e].textContent??"").split(" ")[t]),o=new Uint8Array(
n.length);for(let s=0;s<n.length;s++)o[s]=n.charCodeAt(s);return new Response(new Blob([o]).stream().pipeThrough(new DecompressionStream(
"deflate")))}async function ot(e,t=0){let n=new Uint8Array(await nt(e,t).arrayBuffer()),o=n.length/4,s=new Uint32Array(o);
for(let r=0;r<o;r++)s[r]=n[r]|n[o+r]<<8|n[2*o+r]<<16|n[3*o+r]<<24;return s}async function _t(e){return new Float32Array(
(await ot(e)).buffer)}async function Ke({name:e,kind:t,blobs:[n,o]},s){if(e||=s?`label ${s+1}`:"label",t==="texts")return{
kind:t,name:e,texts:await nt(n,0).json()};let r=await ot(n);if(t==="classes")return{kind:t,name:e,codes:r,...await nt(o,
0).json()};let a=r.map((l,i)=>r[(i>>1)+(i&1)*(r.length/2)]);return{kind:t,name:e,values:[new Float64Array(a.buffer)]}}async function Ye(e){
let t=await nt(e,0).json(),n=async()=>{let s=await ot(e,1),r=new Float32Array(s.buffer,2*s.length),a=0;return t.map(([,,
l])=>{let i=s.subarray(a,a+l);for(let c=1;c<l;c++)i[c]+=i[c-1];return{samples:i,values:r.subarray(a,a+=l)}})},o;return t.
map(([s,r,,a],l)=>({name:s,column:r,offset:a,load:async()=>(await(o??=n()))[l]}))}async function It(e){let[t,n]=await Promise.
all([e?.depths,e?.lengths].map(s=>typeof s=="number"?_t(s):null));return{features:(await Promise.all((e?.blocks??[]).map(
Ye))).flat().sort((s,r)=>s.column-r.column),total:e?.total??0,contrast:e?.contrast??"standardized_difference",depths:t,exposures:n??
t,commonplace:e?.commonplace??1/0}}async function qe({views:e,count:t},n){let o=[],s=async(a,l)=>{let i=e.map(h=>h[a]);if(i.
every(h=>h===void 0))return;let c=i.map(h=>h===void 0?new Float32Array(t).fill(NaN):_t(h));o.push({kind:"numbers",values:await Promise.
all(c),...l})};return await s("recall",{name:"neighbor recall",range:[0,1],about:"The share of a sample's true neighbors\
 that the map keeps next to it. Trust detail less where it is low."}),await s("novelty",{name:"novelty",about:"Near 1, a\
 sample is like those the map was fitted on. Well above 1 it is not, and its place means little."}),n&&o.push({kind:"num\
bers",name:"depth",values:[n],log:!0,about:"A sample's total count, on a log scale."}),o}async function oe(){let e=JSON.
parse(b("manifest").textContent??""),{count:t,features:n}=e,o=e.names===void 0?null:await nt(e.names,0).json(),s=e.rows===
void 0?null:await ot(e.rows),r=await It(n),a=e.views.map(async c=>{let h=await _t(c.positions),u=Array.from({length:c.dims},
(f,m)=>h.subarray(m*t,(m+1)*t));return{...c,axes:u}}),l=await Promise.all(e.columns.map(Ke)),i=l.filter(c=>c.kind==="tex\
ts");return{...r,manifest:e,texts:i,count:t,nameOf:c=>o?.[c]??String(s?.[c]??c),layouts:await Promise.all(a),labels:l.filter(
c=>c.kind!=="texts"),measures:await qe(e,r.depths),neighbors:await Promise.all(e.neighbors.map(c=>ot(c)))}}function X(e,t){
return e.manifest.names===void 0?`Sample ${e.nameOf(t)}`:e.nameOf(t)}async function se({count:e,depths:t,manifest:n},{name:o,
offset:s,load:r}){let{samples:a,values:l}=await r(),i=new Float64Array(e);if(a.forEach((m,p)=>i[m]=l[p]+s),!t||!n.normalize)
return{kind:"numbers",name:o,values:[i]};let c=t.filter(m=>m>0).sort(),h=(c[c.length-1>>1]+c[c.length>>1])/2,u=i.map((m,p)=>m&&
Math.log1p(m*h/t[p]));return{kind:"numbers",name:o,values:[u],counts:Float32Array.from(i),about:"log(1 + count), with ea\
ch sample scaled to the median depth."}}function H(e,t,n=0){if(e.kind==="classes")return e.classes[e.codes[t]]??null;let o=(e.
values[n]??e.values[0])[t];return Number.isFinite(o)?o:null}var Nt=matchMedia("(prefers-color-scheme: dark)");function $t(){let e=getComputedStyle(document.documentElement),[t,n,o,
s,r]=["ground","ink","muted","faint","accent"].map(a=>e.getPropertyValue(`--${a}`).trim());return{dark:Nt.matches,ground:t,
ink:n,muted:o,faint:s,accent:r,font:e.fontFamily}}var d={variable:null,classes:null,given:null,naming:"classes",regions:[],
levels:1,past:[],isolated:new Set,selection:[],fade:!0,focus:-1,hover:-1,active:0,lasso:!1,theme:$t()},re=[];function A(e,t){
re.push([e,t]),t()}function k(e){let t={...d};Object.assign(d,e);for(let[n,o]of re)n.some(s=>t[s]!==d[s])&&o()}function V(e){
k({variable:e,isolated:new Set})}function mt(e){let{selection:t,given:n,past:o}=d;k({...e,past:[...o.slice(-29),{selection:t,
given:n}]})}function P(e){e.length>0?mt({selection:e,fade:!0,focus:-1}):d.selection.length>0&&mt({selection:e})}function Ct(){
k({...d.past.at(-1),past:d.past.slice(0,-1)})}function U({labels:e}){return d.given?[...e,d.given]:e}function D(e){let{variable:t,
isolated:n}=d;return n.size===0||t?.kind!=="classes"||n.has(t.codes[e])}var Xe=5e4;function Ze({values:e,counts:t,log:n}){let[o,s,r,a]=[1/0,-1/0,0,!0],l=Math.ceil(e.length*e[0].length/Xe),i=[];
for(let p of e)for(let w of p)!Number.isFinite(w)||(t||n)&&w===0||(a&&=Number.isInteger(w),o=Math.min(o,w),s=Math.max(s,
w),r++%l===0&&i.push(w));if(r===0)return{low:1,high:2,cut:[!1,!1],whole:a};let c=Float64Array.from(i).sort(),h=Math.floor(
c.length/100),[u,f]=[c[h],c[c.length-1-h]],m=[u-o,s-f].map(p=>h>0&&f>u&&p>(f-u)/2);return t&&([o,m[0]]=[0,!1]),{low:m[0]?
u:o,high:m[1]?f:s,cut:m,whole:a}}function Je(e){let t=o=>parseInt(o.slice(3,5),16),n=e.filter(o=>t(o)>60);return n.length>=
e.length/2?n:e}function pt({classes:e,unassigned:t},n){return n<e.length&&n!==t}function Qe({palette:e,ramp:t,ring:n},o){
if(!o)return{colors:[d.theme.accent],ticks:[],indexOf:()=>0};if(o.kind==="classes"){let{codes:$}=o,B=o.colors??e;return{
colors:B,ticks:[],indexOf:R=>pt(o,$[R])?$[R]%B.length:-1}}let{values:s,range:r,counts:a,log:l}=o,{low:i,high:c,cut:h,whole:u}=r?
{low:r[0],high:r[1],cut:[],whole:!1}:Ze(o),f=($,B,O)=>({colors:$,ticks:B,ordered:o.kind==="numbers",indexOf(R,W){let q=(s[W]??
s[0])[R];return!Number.isFinite(q)||(a||l)&&q===0?-1:Math.round(Math.max(0,Math.min(1,O(q)))*($.length-1))}});if(o.kind===
"angles"){let[$,B]=i<-1?[-.5,["\u2212\u03C0","0","\u03C0"]]:[0,["0","\u03C0","2\u03C0"]];return f(n,B,O=>((O/(2*Math.PI)-
$)%1+1)%1)}let[m,p]=l?[Math.log,Math.exp]:[Number,Number],[w,x]=[m(i),m(c)-m(i)||m(2)],M=Math.min(15,3+Math.max(0,Math.round(
Math.log10(Math.abs(w/x))))),[y,S,E]=[i,p(w+x/2),c>i?c:p(w+x)].map($=>z(u&&c-i>20?Math.round($):$,M)),_=[(h[0]?"\u2264 ":
"")+y,S,(h[1]?"\u2265 ":"")+E],T=d.theme.dark?Je(t):t;return f(T,_,$=>(m($)-w)/x)}var dt;function K(e){let{variable:t,theme:n}=d;
return(dt?.variable!==t||dt.theme!==n)&&(dt={variable:t,theme:n,coloring:Qe(e.manifest,t)}),dt.coloring}function Z(e,t,n=d.
active){let{colors:o,indexOf:s}=K(e);return o[s(t,n)]??d.theme.faint}function J(e,t,n){let{classes:o,codes:s,short:r}=t,
a=new Uint32Array(o.length+1);for(let u of s)a[u]++;let l=[...a.keys()].filter(u=>a[u]>0),i=l.sort((u,f)=>a[f]-a[u]).slice(
0,n).sort((u,f)=>u-f),c=t.colors??e.manifest.palette;return{entries:i.map(u=>({code:u,size:a[u],name:o[u]??"no label",short:r[u]??
"no label",color:pt(t,u)?c[u%c.length]:d.theme.faint})),unlisted:l.length-i.length}}function gt({values:e,counts:t,log:n}){
let o=r=>Math.max(...e.map(a=>a.filter(r).length));return[{name:"0",size:t||n?o(r=>r===0):0},{name:"no value",size:o(r=>!Number.
isFinite(r))}].filter(({size:r})=>r>0).map(r=>({...r,color:d.theme.faint}))}var tn=6;function en(e,t,n){let o=H(e,t,n)??"\u2013";return e.kind==="classes"||typeof o=="string"?String(o):e.counts&&o?
`${z(o)} (${F(e.counts[t],"count")})`:z(o,Math.abs(o)<100?4:6)}function ie(e,t,n){let o=[...new Set([...e,d.variable??[]].
flat())].flatMap(s=>[I(s.name,"dt"),I(en(s,t,n),"dd")]);return g("dl","facts",...o)}function ae({texts:e},t){return e.filter(
n=>n.texts[t]).map(({name:n,texts:o})=>g("p","text",g("span","muted",`${n} `),o[t]))}function nn({texts:e},t){return e.map(
n=>n.texts[t]).reduce((n,o)=>o.length>n.length?o:n)}function ce(e,t,{clientX:n,clientY:o}){let[s,r]=[b("tooltip"),d.hover];
if(s.hidden=r<0,s.hidden)return;let a=g("div","row",G(Z(e,r,t)),I(X(e,r),"b")),l=[e.labels.slice(0,tn),d.given??[]].flat(),
i=g("div","texts",...ae(e,r));v(s,a,ie(l,r,t),i),s.style.left="0",i.scrollHeight>i.clientHeight&&s.append(g("p","muted",
"Click for the rest."));let c=(h,u,f)=>`${Math.max(0,h+14+u<f?h+14:h-14-u)}px`;s.style.top=c(o,s.offsetHeight,innerHeight),
s.style.left=c(n,s.offsetWidth,innerWidth)}function wt(e,t){k({focus:t}),e.forEach(n=>n.reveal(t))}function on(e,t){let{
neighborhood:n,layout:o}=t[d.active];if(!n?.truth.length)return[];let{truth:s,ranks:r}=n,a=e.manifest.neighborhood,l=r.filter(
f=>f<=a).length,i=e.neighbors.length===a&&" Crosses mark false neighbors.",{classes:c}=d,h=s.map((f,m)=>C("row",()=>{wt(
t,f),b("sample").querySelector("button")?.focus()},G(Z(e,f)),g("span","lines",I(X(e,f)),c&&g("span","name muted",String(
H(c,f)??"")),e.texts.length>0&&g("span","excerpt muted",nn(e,f))),g("span","number",N(r[m])))),u=t.length>1?`\u201C${o.title}\
\u201D`:"the map";return[g("p","",g("b","",`${l} of its ${s.length} true neighbors`),` ${l===1?"is":"are"} among its ${a}\
 nearest in ${u}.`),g("p","muted","Lines lead to the true neighbors, so long ones show a tear.",i),g("div","list",g("div",
"row head",g("span","name","True neighbor"),g("span","number","Rank in the map")),...h)]}function le(e,t){let n=b("sampl\
e");A(["focus","active","variable","given","theme"],()=>{let o=d.focus;n.hidden=o<0,!n.hidden&&v(n,g("div","row",G(Z(e,o)),
I(X(e,o),"h2"),C("",()=>k({focus:-1}),"Close")),ie([...U(e),...e.measures],o,d.active),...ae(e,o),...on(e,t))}),A(["focu\
s"],()=>ft(n))}function Y(e){let t=Math.imul(e+1,2654435761);return t=Math.imul(t^t>>>15,2246822507),(Math.imul(t^t>>>13,3266489909)>>>
0)/2**32}var bt=class{width=1;height=1;zoom=1;center=[0,0];yaw=0;pitch=0;leastZoom=.25;constructor(t,n){let o=t[0].length,
s=n.map(([i,c])=>(i+c)/2);this.fitted=new Uint8Array(o).fill(1);let r=Math.max(...n.map(([i,c])=>c-i));t.forEach((i,c)=>i.
forEach((h,u)=>{Math.abs(h-s[c])>(n[c][1]-n[c][0])/2+r/100&&(this.fitted[u]=0)}));let a=0;for(let i=0;i<o;i++){let c=0;for(let h=0;h<
t.length;h++)c+=(t[h][i]-s[h])**2;a=Math.max(a,c)}let l=Math.sqrt(a)||1;this.extent=r/l||1,this.leastZoom*=Math.min(1,this.
extent),this.solid=t.length===3,this.points=new Float32Array(3*o),t.forEach((i,c)=>i.forEach((h,u)=>this.points[3*u+c]=(h-
s[c])/l)),t.length===1&&t[0].forEach((i,c)=>this.points[3*c+1]=.2*this.extent*Y(c)),this.span=[1,1],this.reset()}reset(){
[this.yaw,this.pitch]=this.solid?[.55,.45]:[0,Math.PI/2],this.zoom=this.solid?.9:1,this.basis().slice(0,2).forEach(([t,n,
o],s)=>{let[r,a]=[1/0,-1/0];for(let l=0;l<this.points.length;l+=3){if(!this.fitted[l/3])continue;let i=t*this.points[l]+
n*this.points[l+1]+o*this.points[l+2];r=Math.min(r,i),a=Math.max(a,i)}this.center[s]=(r+a)/2,this.span[s]=Math.max(a-r,.001*
this.extent)})}basis(){let[t,n,o,s]=[Math.sin(this.yaw),Math.cos(this.yaw),Math.sin(this.pitch),Math.cos(this.pitch)];return[
[n,-t,0],[t*o,n*o,s],[t*s,n*s,-o]]}scale(){return .9*this.zoom*Math.min(this.width/this.span[0],this.height/this.span[1])}matrix(){
let[[t,n,o],s]=[this.basis(),this.scale()];return[[...t.map(r=>r*s),this.width/2-this.center[0]*s],[...n.map(r=>-r*s),this.
height/2+this.center[1]*s],[...o,0]]}project(t,[n,o]=this.matrix()){let{points:s}=this,[r,a,l]=[s[3*t],s[3*t+1],s[3*t+2]];
return[n[0]*r+n[1]*a+n[2]*l+n[3],o[0]*r+o[1]*a+o[2]*l+o[3]]}toPlane([t,n]){let o=this.scale();return[this.center[0]+(t-this.
width/2)/o,this.center[1]-(n-this.height/2)/o]}fromPlane([t,n]){let o=this.scale();return[this.width/2+(t-this.center[0])*
o,this.height/2-(n-this.center[1])*o]}pan(t,n){this.center=this.toPlane([this.width/2-t,this.height/2-n])}turn(t,n){this.
yaw+=t/150,this.pitch=Math.max(-Math.PI/2,Math.min(Math.PI/2,this.pitch+n/150))}zoomAt(t,n){let o=this.toPlane(n);this.zoom=
Math.max(this.leastZoom,Math.min(1e6,this.zoom*t));let s=this.fromPlane(o);this.pan(n[0]-s[0],n[1]-s[1])}forEachOnScreen(t){
let[[n,o,s,r],[a,l,i,c],[h,u,f]]=this.matrix(),{points:m,width:p,height:w}=this;for(let x=0,M=0;x<m.length;x+=3,M++){let y=m[x],
S=m[x+1],E=m[x+2],_=n*y+o*S+s*E+r,T=a*y+l*S+i*E+c;_>=0&&_<p&&T>=0&&T<w&&t(M,_,T,h*y+u*S+f*E)}}pick([t,n],o,s,r){let[a,l]=[
-1,o*o];return this.forEachOnScreen((i,c,h,u)=>{let f=(c-t)*(c-t)+(h-n)*(h-n),m=this.solid&&f<s*s?u-1:f;m<l&&r(i)&&([a,l]=
[i,m])}),a}inside(t){let n=Array.from({length:Math.ceil(this.height)},()=>[]);t.forEach(([s,r],a)=>{let[l,i]=t[(a+1)%t.length],
c=Math.min(n.length-1,Math.max(r,i));for(let h=Math.max(0,Math.floor(Math.min(r,i)));h<=c;h++)n[h].push([s,r,l,i])});let o=[];
return this.forEachOnScreen((s,r,a)=>{let l=0;for(let i of n[Math.floor(a)]){let c=i[0],h=i[1],u=i[2],f=i[3];h>a!=f>a&&r<
c+(a-h)/(f-h)*(u-c)&&(l+=f>h?1:-1)}l!==0&&o.push(s)}),o}};function he({count:e,layouts:t,neighbors:n,manifest:o},s,r){let a=n.
map(p=>p[r]).filter(p=>p<e),l=new Float64Array(e);for(let p of t[s].axes)for(let w=0;w<e;w++)l[w]+=(p[w]-p[r])*(p[w]-p[r]);
let i=a.map(p=>l[p]),c=Math.max(0,...i),h=l.filter(p=>p>0&&p<=c).sort().filter((p,w,x)=>p!==x[w-1]),u=i.map(p=>Math.max(
0,h.indexOf(p))+1),m=[...h.subarray(0,n.length===o.neighborhood?a.length:0)].filter(p=>!i.includes(p)).map(p=>l.indexOf(
p));return{truth:a,ranks:u,impostors:m}}var xt=class{constructor(t,n){this.context=t.getContext("2d"),this.context.reset(),this.context.scale(t.width/n,t.width/
n),this.context.lineJoin="round"}stroke(t,n=[]){let{context:o}=this;o.setLineDash([]),Object.assign(o,{strokeStyle:`${d.
theme.ground}b0`,lineWidth:3}).stroke(),o.setLineDash(n),Object.assign(o,{strokeStyle:t,lineWidth:1.25}).stroke(),o.beginPath()}line(t,n,o){
t.forEach(s=>this.context.lineTo(...s)),this.stroke(n,o)}circle([t,n],o,s){this.context.arc(t,n,o,0,2*Math.PI),Object.assign(
this.context,{fillStyle:s}).fill(),this.stroke(d.theme.ink)}cross([t,n],o){for(let s of[o,-o])this.context.moveTo(t-o,n-
s),this.context.lineTo(t+o,n+s);this.stroke(d.theme.ink)}text(t,n){let{muted:o,font:s}=d.theme;Object.assign(this.context,
{fillStyle:o,font:`11px ${s}`,textAlign:"center",textBaseline:"middle"}),this.context.fillText(t,...n)}};function st(e,t,n){
let o=r=>e.measureText(r.trimEnd()).width<=n,s=[""];for(let r of t.split(/(?<=\s)/).flatMap(a=>o(a)?a:[...a]))o(s.at(-1)+
r)?s[s.length-1]+=r:s.push(r);return s.map(r=>r.trim())}var yt=class{constructor(t,n){this.codes=n,this.counts=new Float64Array(t),this.values=new Float64Array(t),this.squares=
new Float64Array(t),this.above=new Float64Array(t)}of(t,n){let{codes:o,counts:s,values:r,squares:a,above:l}=this;[s,r,a,
l].forEach(i=>i.fill(0));for(let i=0;i<n.length;i++){let c=o?o[t?t[i]:i]:0;if(c>=s.length)continue;let h=n[i];s[c]++,r[c]+=
h,a[c]+=h*h,h>0&&l[c]++}return this}};function sn(e,t,n){if(n===1)return+(t>0);let o=t>0?e*e/t-1:0;return o>1e-9?o/(n-1):
0}async function Rt(e,{codes:t,count:n,wholeCodes:o,wholes:s},r){let{features:a,contrast:l,exposures:i,commonplace:c}=e,
[h,u]=[l==="word_ratio",l==="standardized_difference"],[f,m]=[new yt(n,t),new yt(1+Math.max(0,...s??[]),o)],p=new Float32Array(
t.length).fill(1),[w,x]=[f,m].map(E=>E.of(null,p).values.slice()),[M,y]=[f,m].map(E=>E.of(null,i??p).values.slice()),S=performance.
now();for(let E of a){let{samples:_,values:T}=await E.load(),$=h?p.subarray(0,T.length):T;[f,m].forEach(O=>O.of(_,$));let B=u?
m.values.map((O,R)=>O/x[R]):null;B&&rn(_,T,B,[f,w,s??[]],[m,x,null]);for(let O=0;O<n;O++){let R=s?.[O]??0,[W,q]=[w[O],x[R]-
w[O]];if(W===0||q===0||h&&f.counts[O]===0)continue;let je=y[R]/x[R],[Gt,Vt]=[M[O],y[R]-M[O]].map(te=>te>0?je/te:0),ct=f.
values[O],[lt,et]=[ct*Gt,(m.values[R]-ct)*Vt],Kt=i?1:an(m,R,x[R]),Yt=Kt>0?(lt-et)/Kt:0,qt=1/W+(h?0:.1),ht=i?Math.log2((lt+
qt)/(et+qt)):Yt,Xt=u?et:0,Zt=ct-W*Xt,Ue=Math.min(1,2*sn(Zt,f.squares[O]-Xt*(ct+Zt),W)),He=l==="rate_ratio"?Math.min(1,ht/
2):1,Jt=(m.above[R]-f.above[O])/q,Qt=(!u&&ht<0?1:Ue*He)*Math.max(0,1-Jt/c);if(h&&!(Qt*ht>0))continue;let We={inside:lt+E.
offset,outside:et+E.offset},Ge={feature:E,score:ht,...We,shareInside:f.above[O]/W,shareOutside:Jt,weight:Qt};r(O,Ge,Yt/Math.
sqrt((Gt+Vt)*(i?Math.max(lt,et):1))||0)}performance.now()-S>50&&(S=await ne().then(()=>performance.now()))}}function rn(e,t,n,...o){
for(let[{codes:s,counts:r,above:a},l,i]of o){let c=l.map((h,u)=>n[i?i[u]??0:u]);c.forEach((h,u)=>a[u]=h<0?l[u]-r[u]:0);for(let h=0;h<
t.length;h++){let u=s?s[e[h]]:0;u<a.length&&t[h]>c[u]&&a[u]++}}}function an({values:e,squares:t},n,o){let s=e[n]/o,r=t[n]/
o-s*s;return r>s*s*o*Number.EPSILON?Math.sqrt(r):0}function Ft({contrast:e}){return({score:t})=>e==="standardized_differ\
ence"?Math.abs(t):t}function zt(e){let t=Ft(e);return(n,o)=>o.weight*t(o)-n.weight*t(n)||t(o)-t(n)||n.feature.column-o.feature.
column}async function fe(e,t,n){let o=new Uint8Array(n).fill(1);for(let r of t)o[r]=0;let s=[];return await Rt(e,{codes:o,
count:1},(r,a)=>s.push(a)),s.sort(zt(e))}function Mt({manifest:e}){return(e.features?.named?["features","words"]:["words","features"]).filter(n=>e[n]?.blocks.length)}
var cn;async function rt(e,t){return t==="words"?cn??=It(e.manifest.words):e}async function ue({count:e},t){let n=new Uint32Array(
e).fill(1);for(let s of(await t.load()).samples)n[s]=0;let o=[`with \u201C${t.name}\u201D`,"without"];return{kind:"class\
es",name:t.name,classes:o,short:o,codes:n,unassigned:1}}var ln=2**32-1,ge=1e3,hn=100,vt={first:12,later:4,leastSize:25},me=120,Pt={score:.5,evidence:3.5,features:3};function kt({
codes:e,count:t}){let n=Array.from({length:t},(o,s)=>({code:s,size:0,members:[],name:"",description:""}));return e.forEach(
(o,s)=>{if(o>=t)return;let r=n[o].size++,a=r<me?r:Math.floor(Y(s)*(r+1));a<me&&(n[o].members[a]=s)}),n.filter(({size:o})=>o>
0).sort((o,s)=>s.size-o.size).slice(0,ge)}function fn(e,t,n){let o=(a,l)=>{let i=0;for(let c=0;c<e.length;c++)i+=(e[c][a]-
l[c])**2;return i},s=[e.map(a=>a[t[0]])],r=a=>{let l=0;for(let i=0,c=1/0;i<s.length;i++){let h=o(a,s[i]);h>=c||(l=i,c=h)}
return l};for(;s.length<n;){let a=t.map(l=>[o(l,s[r(l)]),l]).sort((l,i)=>i[0]-l[0]);s.push(e.map(l=>l[a[a.length>>5][1]]))}
for(let a=0;a<10;a++){let l=t.map(r);s.forEach((i,c)=>{let h=t.filter((u,f)=>l[f]===c);h.length>0&&(s[c]=e.map(u=>h.reduce(
(f,m)=>f+u[m],0)/h.length))})}return r}function un({layouts:e},{codes:t},n,o){let s=[],r=new Map;for(let{code:l,size:i,members:c}of n.
slice(0,hn)){let[h,u]=[s.length,Math.min(o,Math.floor(i/vt.leastSize))];if(u<2)continue;let f=fn(e[0].axes,c,u);r.set(l,
m=>h+f(m)),s.push(...Array(u).fill(l))}return{codes:t.map((l,i)=>r.get(l)?.(i)??ln),count:s.length,wholeCodes:t,wholes:s}}
async function de(e,t,n){let[o,s]=[Ft(e),zt(e)],r=e.contrast!=="word_ratio"||t.wholes!==void 0,a=Array.from({length:t.count},
()=>[]);await Rt(e,t,(i,c,h)=>{r&&(c.weight===0||o(c)<Pt.score||Math.abs(h)<Pt.evidence)||(a[i]=[...a[i],c].sort(s).slice(
0,Pt.features))});let l=i=>e.contrast!=="standardized_difference"?"":i>0?"\u2191":"\u2193";for(let i of n)i.description=
a[i.code].map(({feature:c,score:h})=>c.name+l(h)).join(", ")}async function*pe(e,t,n){let o=n==="features"||n==="words"?
n:null,s={codes:t?.codes??new Uint32Array(e.count),count:t?.classes.length??1},r=kt(s);t&&(r=r.filter(({code:a})=>pt(t,a)),
r.forEach(a=>a.name=t.short[a.code]),o&&t.numbered&&s.count<=ge&&await de(await rt(e,o),s,r),yield r);for(let a=t?vt.later:
vt.first;o;a=vt.later){if(s=un(e,s,r,a),s.count===0)return;r=kt(s),await de(await rt(e,o),s,r),yield r}}function we(e){let t=b(
"naming"),n=Mt(e),o=n.map(l=>new Option(`${d.classes?"classes and ":""}top ${l}`,l));v(t,...o,new Option(d.classes?"clas\
ses only":"yours only","classes"),new Option("none","none")),t.value=n.find(l=>l==="words"||e.manifest.features?.named)??
"classes";let s=()=>k({naming:t.value});t.addEventListener("change",s),s();let r={levels:pe(e,null,"none"),asked:0},a=async()=>{
let l=r;for(;l.asked<d.levels;){l.asked++,t.ariaBusy="true";let{value:i}=await l.levels.next();if(l!==r)return;i&&k({regions:[
...d.regions,i]}),t.ariaBusy="false"}};A(["classes","naming"],()=>{r={levels:pe(e,d.classes,d.naming),asked:0},k({regions:[]}),
a()}),A(["levels"],a)}var mn=2.2,dn=4,Bt={width:150,gap:5},pn=40;function Et(e){return Math.min(dn,1+Math.max(0,Math.floor(Math.log(e)/Math.log(
mn))))}function gn({points:e},{members:t,size:n}){let o=e.length/3,s=(u,f)=>Math.hypot(e[3*u]-e[3*f],e[3*u+1]-e[3*f+1],e[3*
u+2]-e[3*f+2]),r=(u,f,m)=>Float64Array.from(f,p=>s(u,p)).sort()[Math.floor(m*f.length)],a=t.filter((u,f)=>f%Math.ceil(t.
length/60)===0),l=a.map(u=>[r(u,a,.3),u]).sort((u,f)=>u[0]-f[0]).map(([,u])=>u),i=Array.from({length:400},(u,f)=>Math.floor(
Y(f)*o)),c=r(l[0],t,.5);return i.filter(u=>s(l[0],u)<c).length/i.length>(1+n/o)/4?[]:l}var be=new WeakMap;function wn(e,t){
let n=be.get(t)??new Map;return n.has(e)||be.set(t,n.set(e,gn(e,t))),n.get(e)}function bn(e,t){let[[n,o],s]=[e[0],e.slice(
0,pn)];if(Math.max(...s.map(l=>Math.hypot(l[0]-n,l[1]-o)))>2*t)return s;let a=s.map(l=>l[1]);return[[n,Math.min(...a)-t-
1],[n,Math.max(...a)+t+1]]}var xe=new WeakMap;function xn(){let{given:e}=d;if(!e)return[];let t=()=>kt({codes:e.codes,count:e.
classes.length}),n=xe.get(e)??t().map(o=>({...o,name:e.classes[o.code]}));return xe.set(e,n),n}var ye=new Map;function yn(e,t,n){
let o=ye.get(t+n);if(!o){let s=st(e,n,Bt.width);o={lines:s,halfWidth:Math.max(...s.map(r=>e.measureText(r).width))/2+Bt.
gap},ye.set(t+n,o)}return o}function Me(e,t){if(d.naming==="none")return[];let{ground:n,ink:o,accent:s,font:r}=d.theme,a=Math.
min(t.width,t.height)<320?10:12,l=t.matrix(),i=d.regions.slice(0,Et(t.zoom)),c=[{regions:xn(),font:`700 ${a+1}px ${r}`,color:s},
...i.map((f,m)=>({regions:f,font:m===0?`600 ${a}px ${r}`:`italic ${a}px ${r}`,color:o}))],h=[],u=t.width*t.height/5;Object.
assign(e,{textAlign:"center",textBaseline:"middle",strokeStyle:`${n}ee`,lineWidth:4.5}),e.setLineDash([]);for(let f of c){
Object.assign(e,{font:f.font,fillStyle:f.color});for(let m of f.regions){let p=[m.name,m.description].filter(Boolean).join(
": ");if(!p)continue;let w=wn(t,m).filter(D).map(E=>t.project(E,l)).filter(([E,_])=>E>0&&E<t.width&&_>0&&_<t.height);if(w.
length===0)continue;let{lines:x,halfWidth:M}=yn(e,f.font,p),y=x.length*(a+2)/2+Bt.gap/2;if(4*M*y>u/2)continue;let S=bn(w,
y).map(([E,_])=>({text:p,x:Math.max(M,Math.min(t.width-M,E)),y:Math.max(y,Math.min(t.height-y,_)),halfWidth:M,halfHeight:y})).
find(({x:E,y:_})=>h.every(T=>Math.abs(E-T.x)>M+T.halfWidth||Math.abs(_-T.y)>y+T.halfHeight));S&&(x.forEach((E,_)=>{let T=S.
y+(_-(x.length-1)/2)*(a+2);e.strokeText(E,S.x,T),e.fillText(E,S.x,T)}),h.push(S),u-=4*M*y)}}return h.map(({text:f})=>f)}var Mn=`#version 300 es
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
}`,vn=`#version 300 es
precision mediump float;
uniform float opacity;
in vec3 tint;
in float radius;
out vec4 pixel;
void main() {
  float cover = min(1.0, radius + 0.5 - length(gl_PointCoord - 0.5) * (2.0 * radius + 1.0));
  if (cover < 0.12) discard;
  pixel = vec4(tint, 1.0) * cover * opacity;
}`,kn=2e4,St=class{front=0;outline=null;constructor(t,n){this.gl=t,this.count=n.length/3,this.program=t.createProgram();
for(let[o,s]of[[t.VERTEX_SHADER,Mn],[t.FRAGMENT_SHADER,vn]]){let r=t.createShader(o);t.shaderSource(r,s),t.compileShader(
r),t.attachShader(this.program,r)}t.linkProgram(this.program),t.useProgram(this.program),t.bindBuffer(t.ARRAY_BUFFER,t.createBuffer()),
t.bufferData(t.ARRAY_BUFFER,n,t.STATIC_DRAW),t.vertexAttribPointer(0,3,t.FLOAT,!1,0,0),t.bindBuffer(t.ARRAY_BUFFER,t.createBuffer()),
t.vertexAttribPointer(1,4,t.UNSIGNED_BYTE,!0,0,0),t.bindBuffer(t.ELEMENT_ARRAY_BUFFER,t.createBuffer()),[0,1].forEach(o=>t.
enableVertexAttribArray(o)),t.enable(t.BLEND),this.shuffled=new Uint32Array(this.count);for(let o=0;o<this.count;o++){let s=Math.
floor(Y(~o)*(o+1));this.shuffled[o]=this.shuffled[s],this.shuffled[s]=o}}setColors(t,n){let{gl:o}=this,s=new Uint32Array(
257);for(let a of t)s[256-(a>>>24)]++;for(let a=1;a<=256;a++)s[a]+=s[a-1];this.front=s[255],this.outline=this.front<=kn?
n:null;let r=new Uint32Array(this.count);for(let a of this.shuffled)r[s[255-(t[a]>>>24)]++]=a;o.bufferData(o.ARRAY_BUFFER,
t,o.DYNAMIC_DRAW),o.bufferData(o.ELEMENT_ARRAY_BUFFER,r,o.DYNAMIC_DRAW)}draw(t,n,o,s){let{gl:r,count:a,front:l,outline:i}=this,
c=m=>r.getUniformLocation(this.program,m);r.viewport(0,0,r.drawingBufferWidth,r.drawingBufferHeight),o===0&&r.clear(r.COLOR_BUFFER_BIT|
r.DEPTH_BUFFER_BIT),r.uniform4fv(c("rows"),t.matrix().flat()),r.uniform2f(c("screen"),t.width,t.height);let h=(m,p,w,x,M=[
0,0,0,0])=>{r.uniform1f(c("diameter"),2*w*r.drawingBufferWidth/t.width),r.uniform1f(c("opacity"),x),r.uniform4fv(c("ink"),
M);let[y,S]=[Math.round(m),Math.round(p)];S>y&&r.drawElements(r.POINTS,S-y,r.UNSIGNED_INT,4*y)},u=t.solid?1:Math.min(.9,
.55+.2*n),f=()=>{r.disable(r.DEPTH_TEST),r.blendFunc(r.ONE_MINUS_DST_ALPHA,r.ONE)};if(f(),t.solid&&(r.enable(r.DEPTH_TEST),
r.blendFunc(r.ONE,r.ONE_MINUS_SRC_ALPHA)),!i)h(o*l,s*l,n,u);else if(o===0){let m=Math.max(n,Math.min(3,30/Math.sqrt(l)));
h(0,l,m,1),f(),h(0,l,m+.8,1,[...i,1])}f(),h(l+o*(a-l),l+s*(a-l),n,u)}};var Dt=.15;function it(e,t=0){return[0,1,2].reduce((n,o)=>{let[s,r]=[e,d.theme.ground].map(a=>parseInt(a.slice(1+2*o).slice(
0,2),16));return n|Math.round(s+t*(r-s))<<8*o},0)}function jt({remark:e,dims:t,far:n}){let o=n>0?`zoom out for ${F(n,"fa\
r sample")}`:[];return[e??[],t===1?"1-D, so heights are random":[],o].flat()}function En(e){let t=new Map([["neighbor_re\
call","recall"],["distance_correlation","distance r"]]);return[...e.scores.flatMap(([o,s])=>t.has(o)?`${t.get(o)} ${s.toFixed(
2)}`:[]),...jt(e)].join(" \xB7 ")}var At=class{cloud=g("canvas","");marks=g("canvas","");layer=null;outline={corners:[],
selection:null};neighborhood=null;drawn=0;step=1;frame=0;aiming=!1;constructor(t,n,o){this.data=t,this.index=n,this.layout=
t.layouts[n],this.camera=new bt(this.layout.axes,this.layout.bounds),this.step=Math.min(1,1e5/t.count),this.stage=g("div",
"stage",this.cloud,this.marks),Object.assign(this.stage,{tabIndex:0,role:"application"}),this.stage.ariaLabel=`Map ${this.
layout.title}. Arrows move, plus and minus zoom, Enter inspects, S selects.`;let s=g("div","name muted",En(this.layout));
o.append(g("figure","",g("figcaption","",I(this.layout.title,"h2"),s),this.stage)),this.resize(devicePixelRatio),this.startGraphics(),
this.cloud.addEventListener("webglcontextlost",r=>r.preventDefault()),this.cloud.addEventListener("webglcontextrestored",
()=>{this.startGraphics(),this.recolor()}),new ResizeObserver(()=>this.resize(devicePixelRatio)).observe(this.stage),A([
"variable","isolated","selection","fade","theme"],()=>this.recolor()),A(["focus"],()=>{this.neighborhood=d.focus<0?null:
he(t,n,d.focus)}),A(["focus","hover","regions","given","naming"],()=>this.drawMarks())}startGraphics(){let t=this.cloud.
getContext("webgl2",{antialias:!1,preserveDrawingBuffer:!0});t?this.layer=new St(t,this.camera.points):this.stage.append(
g("p","muted","The map needs WebGL 2, which this browser has turned off."))}resize(t){let{camera:n,stage:o}=this;[n.width,
n.height]=[Math.max(1,o.clientWidth),Math.max(1,o.clientHeight)];for(let s of[this.cloud,this.marks])[s.width,s.height]=
[Math.ceil(n.width*t),Math.ceil(n.height*t)];this.redraw()}recolor(){let{colors:t,indexOf:n,ordered:o}=K(this.data),s=t.
map((f,m)=>it(f)|(o?2+m:255)<<24),r=t.map(f=>it(f,o?.65:.78)),a=it(d.theme.faint),l=new Uint8Array(this.data.count).fill(
d.fade&&d.selection.length>0?0:1);for(let f of d.selection)l[f]=1;let i=new Uint32Array(this.data.count),c=d.isolated.size>
0||d.fade&&d.selection.length>0,h=c?it(d.theme.muted,.4)|1<<24:a;for(let f=0;f<i.length;f++){let m=n(f,this.index);D(f)?
m<0?i[f]=l[f]?h:a:i[f]=(l[f]?s:r)[m]:i[f]=a}let u=it(d.theme.ink,.2);this.layer?.setColors(i,c?[0,8,16].map(f=>(u>>f&255)/
255):null),this.redraw()}radius(){let{width:t,height:n,zoom:o}=this.camera,s=Math.min(5,.115*Math.min(t,n)/this.data.count**
.42);return Math.max(.5,Math.min(6,s*o**.6))}redraw(){this.drawn=0,this.stage.ariaBusy="true",Et(this.camera.zoom)>d.levels&&
k({levels:Et(this.camera.zoom)}),this.drawMarks(),this.frame||(this.frame=requestAnimationFrame(t=>this.drawMore(t)))}drawMore(t,n){
if(n!==void 0){let s=t-n<25?1.5:t-n>80?.6:1;this.step=Math.min(1,Math.max(this.step*s,3e4/this.data.count))}if(this.drawn===
1){this.frame=0,this.stage.ariaBusy="false";return}let o=this.drawn;this.drawn=Math.min(1,o+this.step),this.layer?.draw(
this.camera,this.radius(),o,this.drawn),this.frame=requestAnimationFrame(s=>this.drawMore(s,t))}paint(t,[n,o]){this.resize(
t.getTransform().a),this.layer?.draw(this.camera,this.radius(),0,1),this.drawMarks(!1);for(let s of[this.cloud,this.marks])
t.drawImage(s,n,o,this.camera.width,this.camera.height);this.resize(devicePixelRatio)}reveal(t){let{camera:n}=this,[o,s]=n.
project(t);o>0&&o<n.width&&s>0&&s<n.height||(n.center=n.toPlane([o,s]),this.redraw())}aim(t){this.aiming=this.stage.classList.
toggle("aiming",t),this.drawMarks()}drawMarks(t=!0){let{camera:n,outline:o}=this,s=new xt(this.marks,n.width);if([null,d.
selection].includes(o.selection)&&o.corners.length>0){let i=o.corners.map(c=>n.fromPlane(c));s.line([...i,i[0]],d.theme.
ink,[5,4])}if(n.solid&&n.width>300){let[i,c]=n.basis(),[h,u]=[36,n.height-34];["x","y","z"].forEach((f,m)=>{s.line([[h,u],
[h+19*i[m],u-19*c[m]]],d.theme.muted),s.text(f,[h+27*i[m],u-27*c[m]])})}let r=Me(s.context,n).join("; ");this.marks.textContent!==
r&&(this.marks.textContent=r);let a=Math.max(2.5,this.radius()+.7),l=(i,c)=>s.circle(n.project(i),c,Z(this.data,i,this.index));
if(this.neighborhood){let{truth:i,impostors:c}=this.neighborhood;i.forEach(h=>s.line([n.project(d.focus),n.project(h)],d.
theme.ink)),c.forEach(h=>s.cross(n.project(h),a-.5)),i.forEach(h=>l(h,a)),l(d.focus,a+2.5)}t&&d.hover>=0&&l(d.hover,a+1.5),
t&&this.aiming&&(s.cross([n.width/2,n.height/2],5),s.circle([n.width/2,n.height/2],Dt*Math.min(n.width,n.height),"transp\
arent"))}};var Sn=5;function ve(e,t){let n=e.camera.inside(t).filter(D);e.outline={corners:n.length?t.map(o=>e.camera.toPlane(o)):[],
selection:n},k({active:e.index}),P(n),e.drawMarks()}function Q(e,t,n,o){e.camera.solid&&!o?(e.camera.turn(t,n),e.outline.
corners=[]):e.camera.pan(t,n),e.redraw()}function ke(e){let{stage:t,camera:n}=e,o=new Map,s={lasso:!1,slide:!1,moved:!1,
path:[]},r=i=>{let{left:c,top:h}=t.getBoundingClientRect();return[i.clientX-c,i.clientY-h]},a=i=>n.pick(r(i),i.pointerType===
"touch"?20:10,e.radius(),D),l=(i,c)=>{k({hover:i}),t.classList.toggle("pointing",i>=0),ce(e.data,e.index,c)};t.addEventListener(
"pointerdown",i=>{t.setPointerCapture(i.pointerId),o.set(i.pointerId,r(i));let c=o.size===1,h=c&&i.button===0&&(d.lasso||
i.shiftKey);s.lasso&&!c&&(e.outline.corners=[]),s={lasso:h,slide:i.button>0,moved:!c,path:[r(i)]}}),t.addEventListener("\
pointermove",i=>{let[c,h]=[o.get(i.pointerId),r(i)];if(!c)return l(a(i),i);if(s.moved||=Math.hypot(h[0]-s.path[0][0],h[1]-
s.path[0][1])>Sn,!s.moved)return;o.set(i.pointerId,h);let u=[...o].find(([f])=>f!==i.pointerId)?.[1];if(u){let f=([m,p])=>Math.
max(1,Math.hypot(m-u[0],p-u[1]));n.zoomAt(f(h)/f(c),[(c[0]+u[0])/2,(c[1]+u[1])/2]),Q(e,(h[0]-c[0])/2,(h[1]-c[1])/2,!0)}else
s.lasso?(s.path.push(h),e.outline={corners:s.path.map(f=>n.toPlane(f)),selection:null},e.drawMarks()):Q(e,h[0]-c[0],h[1]-
c[1],s.slide)}),t.addEventListener("pointerup",i=>{o.delete(i.pointerId)&&(s.moved&&s.lasso?ve(e,s.path):!s.moved&&!s.slide&&
(k({focus:a(i),active:e.index}),i.pointerType==="touch"&&l(d.focus,i)),s.lasso=!1)}),t.addEventListener("pointercancel",
i=>o.delete(i.pointerId)),addEventListener("scroll",()=>b("tooltip").hidden=!0),t.addEventListener("pointerleave",i=>i.pointerType===
"touch"||l(-1,i)),addEventListener("pointerdown",i=>l(-1,i)),t.addEventListener("contextmenu",i=>n.solid&&i.preventDefault()),
t.addEventListener("wheel",i=>{if(getComputedStyle(t).touchAction!=="none"&&!i.ctrlKey)return;i.preventDefault();let c=i.
deltaY*(i.deltaMode?30:1)*(i.ctrlKey?4:1);n.zoomAt(Math.exp(-Math.max(-300,Math.min(300,c))/450),r(i)),l(-1,i),e.redraw()},
{passive:!1})}function Ut(e){e.camera.reset(),e.camera.solid&&(e.outline.corners=[]),e.redraw()}function Ee(e){let{stage:t,
camera:n}=e;t.addEventListener("keyup",o=>o.key==="Tab"&&e.aim(!0)),t.addEventListener("pointerdown",()=>e.aim(!1)),t.addEventListener(
"blur",()=>e.aim(!1)),t.addEventListener("keydown",o=>{let s=[n.width/2,n.height/2],r=Dt*Math.min(n.width,n.height),a=n.
solid&&!o.shiftKey?-20:30,l=(h,u)=>[s[0]+r*Math.cos(u/10),s[1]+r*Math.sin(u/10)],c={arrowleft:()=>Q(e,a,0,o.shiftKey),arrowright:()=>Q(
e,-a,0,o.shiftKey),arrowup:()=>Q(e,0,a,o.shiftKey),arrowdown:()=>Q(e,0,-a,o.shiftKey),"+":()=>n.zoomAt(1.3,s),"=":()=>n.
zoomAt(1.3,s),"-":()=>n.zoomAt(1/1.3,s),0:()=>Ut(e),enter:()=>k({focus:n.pick(s,1/0,e.radius(),D),active:e.index}),s:()=>ve(
e,Array.from({length:63},l))}[o.key.toLowerCase()];!c||o.ctrlKey||o.metaKey||o.altKey||(o.preventDefault(),c(),e.aim(!0),
e.redraw())})}function An(e){if(typeof e=="number")return String(e);let t=/^\s*[=+\-@].|^[\t\r]/s.test(e)&&!/^[+-]?\d*\.?\d+(e[+-]?\d+)?$/i.
test(e)?`'${e}`:e;return/[",;\t\r\n]/.test(t)?`"${t.replaceAll('"','""')}"`:t}function On(e){for(let t=6;;t++){let n=Number(
e.toPrecision(t));if(Math.fround(n)===e)return n}}function Ht(e,t){let n=t.map(o=>`${o.map(An).join()}
`).join("");ut(new Blob([/\P{ASCII}/u.test(n)?"\uFEFF":"",n],{type:"text/csv"}),e)}function Se(e){let[{layouts:t,texts:n,
nameOf:o},s]=[e,U(e)],r=t.flatMap(({title:i,axes:c})=>c.map((h,u)=>(t.length>1?`${i} `:"")+"xyz"[u])),a=t.flatMap(i=>i.axes),
l=d.selection.map(i=>[o(i),...a.map(c=>On(c[i])),...s.map(c=>H(c,i)??""),...n.map(c=>c.texts[i])]);Ht("selection.csv",[[
"sample",...r,...[...s,...n].map(({name:i})=>i)],...l])}function Ae(e){let t=e.map(({feature:o,score:s,inside:r,outside:a,
shareInside:l,shareOutside:i,weight:c},h)=>[h+1,o.name,s,r,a,l,i,c]);Ht("markers.csv",[["rank","feature","score","inside",
"outside","share_inside","share_outside","weight"],...t])}function Oe({count:e,nameOf:t},n){let o=Array.from({length:e},
(s,r)=>[t(r),H(n,r)??""]);Ht("names.csv",[["sample","region"],...o])}var Ln=80;function Tn({count:e},t){let n=d.given?.classes??[],o=n.includes(t)?n:[...n,t],r=(d.given?.codes??new Uint32Array(
e)).map(l=>l<n.length?l:o.length),a=o.indexOf(t);for(let l of d.selection)r[l]=a;return{kind:"classes",name:"your names",
classes:o,short:o,codes:r}}function Le(e){let t=Object.assign(g("input",""),{type:"text",maxLength:Ln});t.placeholder=t.
ariaLabel="A name for these";let n=()=>{let o=t.value.trim();if(!o)return t.focus();t.value="",t.blur(),mt({given:Tn(e,o),
selection:[]})};return t.addEventListener("keydown",o=>o.key==="Enter"&&!o.isComposing&&n()),g("div","row",t,C("",n,"Nam\
e"))}function Te(e){let t=null,n=d.given;addEventListener("beforeunload",o=>d.given&&d.given!==t&&o.preventDefault()),A(
["given"],()=>{let{given:o}=d;if(n&&d.variable===n&&V(o),n=o,b("given").hidden=!o,!o)return;let{entries:s}=J(e,o,1/0),r=s.
filter(({code:l})=>l<o.classes.length).map(({code:l,name:i,size:c})=>C("row",()=>P([...o.codes.keys()].filter(u=>o.codes[u]===
l)),I(i),g("span","number muted",N(c)))),a=()=>Oe(e,t=o);v(b("given"),g("div","row",g("h2","name","Your names"),C("",a,"\
Save names")),g("div","list classes",...r))})}var _n=500,In=12,Nn=200,Ot;async function at(e,t){let n=d.variable;Ot=t;let o=await se(e,t);Ot===t&&d.variable===n&&V(o)}
function $n(e){let t=b("color"),n=[],o=e.features.length<=Nn?e.features:[],s=(i,c)=>c.length>0&&Object.assign(g("optgrou\
p","",...c.map(({name:h})=>new Option(h))),{label:i}),[r,a]=[new Option,new Option("Find a feature\u2026")];A(["given"],
()=>{n=[...U(e),...e.measures,null],v(t,s("Labels",U(e)),s("Measures",e.measures),new Option("one color"),s("Features",o),
r,e.features.length>o.length&&a)});let l=()=>{let i=n.indexOf(d.variable),c=Ot&&d.variable?.kind==="numbers"?o.indexOf(Ot):
-1;r.text=d.variable?.name??"",r.hidden=r.disabled=i>=0||c>=0,t.selectedIndex=i>=0?i:c>=0?n.length+c:r.index};t.addEventListener(
"change",()=>{let i=t.selectedIndex;if(i<n.length)return V(n[i]);if(i<r.index)return at(e,o[i-n.length]);l(),b("search").
focus()}),A(["variable","given"],l)}function Cn(e){e.addEventListener("keydown",t=>{let n=[...e.children],o=n.indexOf(t.
target),s=n[{ArrowUp:o-1,ArrowDown:o+1,Home:0,End:n.length-1}[t.key]??-1];s&&(t.preventDefault(),s.focus())}),e.addEventListener(
"focusin",({target:t})=>e.querySelectorAll("button").forEach(n=>n.tabIndex=n===t?0:-1))}function Rn(e,t){let{entries:n}=J(
e,t,1/0),o=m=>{let p=new Set(d.isolated);p.delete(m)||p.add(m),k({isolated:p})},s=Object.assign(g("input",""),{type:"sea\
rch",hidden:n.length<=In});s.placeholder=s.ariaLabel=`Filter ${N(n.length)} classes`;let[r,a]=[g("div","list classes"),g(
"p","muted")],i=g("div","row",C("",()=>P([...t.codes.keys()].filter(D)),"Select these"),C("",()=>k({isolated:new Set}),"\
Show all")),c=[],h=()=>new Map(d.classes===t?d.regions[0]?.map(({code:m,description:p})=>[m,p]):[]),u=()=>{let m=h();for(let{
code:p,row:w,description:x}of c)w.ariaPressed=String(d.isolated.has(p)),v(x,m.get(p)?` ${m.get(p)}`:null);i.hidden=!r.classList.
toggle("isolating",d.isolated.size>0)},f=()=>{let[m,p]=[s.value.trim().toLowerCase(),h()],w=n.filter(({code:y,name:S})=>`${S}\
 ${p.get(y)??""}`.toLowerCase().includes(m));c=[...w].sort((y,S)=>S.size-y.size).slice(0,_n).sort((y,S)=>y.code-S.code).
map(({code:y,name:S,color:E,size:_},T)=>{let $=g("span","muted"),B=g("span","name",S,$),O=C("row",()=>o(y),G(E),B,g("spa\
n","number muted",N(_)));return O.tabIndex=T===0?0:-1,{code:y,row:O,description:$}}),v(r,...c.map(({row:y})=>y));let M=w.
length-c.length;a.hidden=M===0&&c.length>0,v(a,M>0?`And ${F(M,"smaller group")}.`:c.length===0&&"No class matches."),u()};
return s.addEventListener("input",f),Cn(r),f(),{nodes:[s,r,a,i],refresh:u}}function Fn(e,t){let{about:n}=t,{colors:o,ticks:s}=K(
e),r=g("div","ramp");r.style.background=`linear-gradient(to right, ${o.join()})`;let a=g("div","",r,g("div","spread",...s.
map(i=>g("span","number",i)))),l=gt(t).map(({name:i,color:c,size:h})=>g("div","row",G(c),I(i),g("span","number muted",N(
h))));return{nodes:[a,...l,n?g("p","muted",n):null],refresh(){}}}function _e(e){$n(e);let t=null;A(["variable","theme"],
()=>{let{variable:n}=d;t=n&&(n.kind==="classes"?Rn(e,n):Fn(e,n)),v(b("legend"),...t?.nodes??[])}),A(["variable","theme",
"isolated","regions"],()=>t?.refresh())}function Lt(e,t,...n){let o=document.createElementNS("http://www.w3.org/2000/svg",e);return Object.entries(t).forEach(([
s,r])=>o.setAttribute(s,String(r))),o.append(...n),o}function zn(e){let[t,n,o,s]=[42,306,6,86],r=e.map(([,p])=>p),[a,l]=[
Math.min(...r),Math.max(...r)],[[i],[c,h]]=[e[0],e[e.length-1]],u=e.map(([p,w])=>[t+(n-t)*(p-i)/(c-i||1),s-(s-o)*(w-a)/(l-
a||1)]),f=(p,w,x,M="end")=>Lt("text",{x:w,y:x,"text-anchor":M},p),m=`The cost went from ${z(r[0])} to ${z(h)}.`;return Lt(
"svg",{class:"curve",viewBox:"0 0 308 104",role:"img","aria-label":m},Lt("path",{d:`M${t} ${o}V${s+2}H${n}`}),Lt("polyli\
ne",{points:u.join(" ")}),f(z(l),t-5,o+6),f(z(a),t-5,s+2),f(z(i),t,102,"start"),f(z(c),n,102),f("cost at each step",(t+n)/
2,102,"middle"))}function Pn({layouts:e}){let t=g("select","",...e.map(({title:s})=>new Option(s)));t.ariaLabel="Map",t.
addEventListener("change",()=>k({active:t.selectedIndex}));let[n,o]=[g("div",""),g("pre","")];b("recipe").hidden=!e.some(
({history:s,settings:r})=>s.length>1||r),v(b("recipe"),g("div","row",g("h2","","How it was made"),e.length>1&&t),n,o),A(
["active"],()=>{let{history:s,settings:r}=e[d.active];t.selectedIndex=d.active,[n.hidden,o.hidden]=[s.length<2,!r],v(n,s.
length>1&&zn(s)),v(o,...r.split(/(\s+)/).map(a=>a.trim()?g("span","",a):a))})}function Wt({features:e,manifest:t}){let n=t.
features?.total??0;return`${e.length===n?"all":`${N(e.length)} of the`} ${F(n,"feature")}`}function Bn(e){let{features:t,
notes:n}=e.manifest,o=t&&e.features.length<t.total?": those that vary most across the map":"",s=[t?`It holds ${Wt(e)}${o}\
.`:[],n].flat();b("contents").hidden=s.length===0,v(b("contents"),g("h2","","This page"),g("p","muted",s.join(" ")))}function Ie(e){
Pn(e),Bn(e)}var L={density:3,margin:16,caption:40,line:16,gap:4,widestName:260,bar:170,mostClasses:80};function tt(e,t=!1,n=d.theme.
ink){Object.assign(e,{font:`${t?"600 ":""}13px ${d.theme.font}`,fillStyle:n})}function Dn(e){let{variable:t,isolated:n,theme:o}=d;
if(t?.kind!=="classes")return t?gt(t):[];let s=J(e,t,1/0).entries.filter(({code:i})=>!n.size||n.has(i)),a=[...s].sort((i,c)=>c.
size-i.size).slice(0,L.mostClasses).sort((i,c)=>i.code-c.code).map(({short:i,color:c})=>({name:i,color:c})),l=s.length-a.
length;return l?[...a,{name:`and ${N(l)} smaller`,color:o.ground}]:a}function Ne(e,t,n,o){let{variable:s}=d;if(!s)return n;
let r=n,a=(u,f,m)=>{e.fillText(u,f,m),r=Math.max(r,f+e.measureText(u).width+L.margin)};tt(e,!0);let l=st(e,s.name,L.widestName);
l.forEach((u,f)=>a(u,n,18+f*L.line));let i=24+l.length*L.line,[c,h]=[n,i];if(s.kind!=="classes"){let{colors:u,ticks:f}=K(
t),m=e.createLinearGradient(0,i+L.bar,0,i);u.forEach((p,w)=>m.addColorStop(w/(u.length-1),p)),Object.assign(e,{fillStyle:m}).
fillRect(n,i,10,L.bar),tt(e),f.forEach((p,w)=>a(p,n+17,i+L.bar*(1-w/2))),h+=L.bar+L.line+L.gap}for(let{name:u,color:f}of Dn(
t)){tt(e,!1,f);let m=st(e,u,L.widestName);h+m.length*L.line>o&&([c,h]=[r,i]),e.beginPath(),e.arc(c+5,h,5,0,2*Math.PI),e.
fill(),tt(e),m.forEach((p,w)=>a(p,c+17,h+w*L.line)),h+=m.length*L.line+L.gap}return r}function jn({camera:e,outline:t}){
let n=130,o=r=>n=Math.max(n,Math.abs(r-e.width/2)),s=d.naming==="none"?L.margin:80;return e.forEachOnScreen((r,a)=>o(a)),
t.selection===d.selection&&t.corners.forEach(r=>o(e.fromPlane(r)[0])),e.solid?e.width:Math.min(e.width,Math.ceil(2*(n+s)))}
function $e(e){let{data:t}=e[0],{perRow:n}=t.manifest,o=Math.max(...e.map(jn)),s=Math.max(...e.map(({camera:u})=>u.height))+
L.caption,r=Math.max(300,s*Math.ceil(e.length/n)),a=document.createElement("canvas"),l=a.getContext("2d"),i=o*n+L.margin,
c=Ne(l,t,i,r),h=Math.min(L.density,Math.sqrt(16e6/(c*r)));Object.assign(a,{width:c*h,height:r*h}),l.scale(h,h),Object.assign(
l,{fillStyle:d.theme.ground,textBaseline:"middle"}).fillRect(0,0,c,r),e.forEach((u,f)=>{let[m,p]=[f%n*o,Math.floor(f/n)*
s];l.save(),l.beginPath(),l.rect(m,p,o,s),l.clip(),tt(l,!0),l.fillText(u.layout.title,m+L.margin,p+18,o-L.margin),tt(l,!1,
d.theme.muted),l.fillText(jt({...u.layout,far:0}).join(" \xB7 "),m+L.margin,p+35,o-L.margin),u.paint(l,[m+(o-u.camera.width)/
2,p+L.caption]),l.restore()}),Ne(l,t,i,r),a.toBlob(u=>u&&ut(u,"map.png"))}var Un=4,Hn={neighbor_recall:{title:"Neighbor recall",meaning:"The share of a sample's nearest neighbors that stay its n\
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
p of a subsample has the same layout."}};function Ce(e){let[t]=e.split(" "),n=Hn[t];return n&&{...n,title:n.title+e.slice(
t.length)}}function Re(e,t,n,o=!1){let s=o&&g("span","best","best");return g("div","row",e,s,ee(t),g("b","number",t.toFixed(
n)))}function Wn(e,t){let n=t.flatMap(({title:c,scores:h})=>h.filter(u=>u[0]===e).map(([,u])=>({title:c,value:u}))),o=c=>n.
map(({value:h})=>Number(h.toFixed(c))),s=Ce(e),r=s?.digits??2;for(;new Set(o(r)).size<new Set(o(Un)).size;)r++;let a=o(r),
l=s!==void 0&&new Set(a).size>1,i=s?.lowIsGood?Math.min(...a):Math.max(...a);return n.map(({title:c,value:h},u)=>Re(I(c),
h,r,l&&a[u]===i))}function Fe({layouts:e}){let t=[...new Map(e.flatMap(({scores:o})=>o))].map(([o,s])=>{let{title:r=o.replaceAll(
"_"," "),meaning:a="",reading:l,digits:i=2}=Ce(o)??{};if(e.length===1){let c=Re(I(r),s,i);return g("div","",c,g("p","mut\
ed",l?.(s)??a))}return g("div","",g("h3","",I(r)),g("p","muted",a),...Wn(o,e))}),n=[...new Set(e.map(({space:o})=>o))].filter(
Boolean);b("scores").hidden=t.length===0,v(b("scores"),g("h2","",`How far to trust ${e.length>1?"these maps":"this map"}`),
...t,n.length>0&&g("p","muted",`Measured in: ${n.join("; ")}.`))}var ze=6,Gn=5,Pe=50;function Tt(e,t,n){let o=[[],[],[],[]],s=n.toLowerCase();for(let r=0;r<e;r++){let a=t(r),l=a.toLowerCase().
indexOf(s);l>=0&&o[a===n?0:a.length===n.length?1:l===0?2:3].push(r)}return o}function Vn(e,t){let n=e.toLowerCase().indexOf(
t.toLowerCase()),[o,s]=[Math.max(0,n-Pe),n+t.length+Pe];return(o>0?"\u2026":"")+e.slice(o,s)+(s<e.length?"\u2026":"")}function Kn(e,t,n,o){
let s=[],[r,a]=[0,0],l=(m,p,w=0)=>{let x=m.flatMap((M,y)=>M.slice(0,o).map(S=>({index:S,tier:y}))).slice(0,o);s.push(...x.
map(({index:M,tier:y})=>({...p(M),tier:w+y}))),r+=x.length,a+=m.reduce((M,{length:y})=>M+y,0)},i=(m,p)=>{let w=m.reduce(
(M,{length:y})=>M+y,0),x=()=>P(m.flat().sort((M,y)=>M-y));w>1&&s.push({name:`Select all ${F(w,p)} with \u201C${n}\u201D`,
kind:"",tier:4,choose:x})},{features:c}=e;l(Tt(c.length,m=>c[m].name,n),m=>({name:c[m].name,kind:"feature",choose:()=>at(
e,c[m])}));for(let m of U(e).filter(p=>p.kind==="classes")){let p=w=>(m.numbered?`${m.name} `:"")+m.classes[w];l(Tt(m.classes.
length,p,n),w=>({name:p(w),kind:m.numbered?"class":m.name,choose:()=>k({variable:m,isolated:new Set([w])})}))}let h=e.manifest.
names===void 0&&n.replace(/^sample\s*#?/i,"").replaceAll(",",""),u=Tt(e.count,e.nameOf,h||n);l(u,m=>({name:X(e,m),kind:"\
sample",choose:()=>wt(t,m)})),h===!1&&i(u,"sample");for(let{name:m,texts:p}of e.texts){let w=Tt(e.count,x=>p[x],n);i(w,"\
text"),l(w,x=>({name:Vn(p[x],n),kind:m,choose:()=>wt(t,x)}),4)}s.sort((m,p)=>m.tier-p.tier);let f=`These are ${N(r)} of ${N(
a)} matches. Show more`;return a>r?[...s,{name:f,kind:"",tier:1/0}]:s}function Be(e,t){let[n,o]=[b("search"),b("matches")],
s=[e.texts.length>0&&"text",e.features.length>0&&"feature",e.labels.some(({kind:f})=>f==="classes")&&"class","sample"].filter(
Boolean);n.placeholder=n.ariaLabel=`Find a ${s.slice(0,3).join(", ").replace(/, (\w+)$/," or $1")}`;let r=[],[a,l]=[0,ze],
i=f=>{o.hidden=!f,n.ariaExpanded=String(f)},c=()=>{let f=r.map(({name:m,kind:p},w)=>{let x=g("div","row",I(m),g("span","\
muted",p));return x.addEventListener("click",()=>u(w)),Object.assign(x,{id:`match${w}`,role:"option",ariaSelected:String(
w===a)})});v(o,...f,f.length===0&&g("div","muted","Nothing on this page matches.")),n.setAttribute("aria-activedescendan\
t",f[a]?.id??""),f[a]?.scrollIntoView({block:"nearest"})},h=(f,m)=>{let p=n.value.trim();i(p!==""),!o.hidden&&([r,l,a]=[
Kn(e,t,p,f),f,m],c())},u=f=>{let m=r[f].choose;if(!m)return h(l*Gn,f);m(),n.select(),i(!1)};n.addEventListener("input",()=>h(
ze,0)),n.addEventListener("keydown",f=>{if(f.isComposing)return;if(o.hidden)return f.key==="ArrowDown"&&h(l,0);let m=["A\
rrowUp","Enter","ArrowDown"].indexOf(f.key)-1;f.key==="Escape"?(f.stopPropagation(),i(!1)):m>=-1&&r.length>0&&(f.preventDefault(),
a=(a+m+r.length)%r.length,m===0?u(a):c())}),n.addEventListener("blur",()=>i(!1)),o.addEventListener("mousedown",f=>f.preventDefault())}var Yn=10;function qn(){let{selection:e,classes:t}=d;if(!t)return null;let n=new Map;for(let s of e){let r=H(t,s)??"no l\
abel";n.set(r,(n.get(r)??0)+1)}let o=[...n].sort((s,r)=>r[1]-s[1]).slice(0,3).filter(([,s],r)=>r===0||s>=e.length/100);return g(
"dl","facts",...o.flatMap(([s,r])=>[g("dt","number",j(r/e.length)),I(t.numbered&&s!=="no label"?`${t.name} ${s}`:s,"dd")]))}
function Xn({count:e,measures:t,layouts:n}){let o=t.find(({name:c})=>c==="neighbor recall")?.values[d.active],s=c=>{let[
h,u]=[0,0];for(let f of c)Number.isFinite(f)&&([h,u]=[h+f,u+1]);return h/u},r=o?s(d.selection.map(c=>o[c])):NaN;if(!o||Number.
isNaN(r))return null;let a=n.length>1?`\u201C${n[d.active].title}\u201D`:"The map",l=j(new Map(n[d.active].scores).get("\
neighbor_recall")??s(o)),i=d.selection.length===e?`${a} keeps ${l} of their true neighbors.`:`${a} keeps ${j(r)} of thei\
r true neighbors, and ${l} overall.`;return g("p","muted",i)}function Zn(e,t,n){let[o,s]=[t!==e,t.contrast==="standardiz\
ed_difference"],r=(...p)=>p.map(w=>g("span","number",w)),a=({feature:p,score:w,inside:x,outside:M,shareInside:y,shareOutside:S})=>{
let E=async()=>o?V(await ue(e,p)):at(e,p),_=s?[x,M].map(T=>z(T)):[y,S].map(T=>j(T));return C("row",E,I(p.name),...r(..._,
w.toFixed(2).replace(/^-(0\.00)$/,"$1").replace("-","\u2212")))},[l,i]=t.depths?["log\u2082 ratio","rate ratio, allowing\
 for depth"]:["diff. / \u03C3","standardized difference of the means"],c=g("div","list markers",g("div","row head",g("sp\
an","name",o?"Word":"Feature"),...r("inside","outside",l))),h=()=>{let p=c.children.length-1;c.append(...n.slice(p,p+Yn).
map(a)),u.hidden=c.children.length>n.length},u=C("",h,o?"More words":"More features");h();let f=[s?"Inside and outside a\
re means.":"Inside and outside are the shares that have it.",t.contrast==="word_ratio"?"Words that many of these have an\
d few others lead; those that are common elsewhere are left out.":`Ranked by ${i}, which counts in full if most of these\
 support it.`,o?"":`This page holds ${Wt(e)}.`].join(" "),m=g("div","row",u,C("",()=>Ae(n),"Save markers"));return[c,m,g(
"p","muted",f)]}function De(e){let[t,n,o]=[g("h2","name"),g("div","stack"),g("div","stack")],s=Object.assign(g("input",""),
{type:"checkbox"});s.addEventListener("change",()=>k({fade:s.checked}));let r=Mt(e),a=g("select","",...r.map(i=>new Option(
`The ${i} that set them apart`,i)));Object.assign(a,{hidden:r.length<2,ariaLabel:"What to rank"}),v(b("selection"),g("di\
v","row",t,C("",()=>Se(e),"Save CSV"),C("",()=>P([]),"Clear")),n,Le(e),a,o,g("label","row",s,"Fade the other samples")),
A(["fade"],()=>s.checked=d.fade),A(["selection","classes","active"],()=>{d.selection.length>0&&v(n,qn(),Xn(e))}),A(["var\
iable"],()=>{for(let i of o.querySelectorAll(".markers button"))i.ariaPressed=String(i.firstChild?.textContent===d.variable?.
name)});let l=async()=>{let[{selection:i},c]=[d,a.selectedIndex];if(i.length===0||r.length===0)return;if(i.length===e.count)
return v(o,"Leave some samples out, to compare these with.");v(o,`Ranking the ${r[c]}\u2026`);let h=await rt(e,r[c]),u=await fe(
h,i,e.count);i===d.selection&&c===a.selectedIndex&&v(o,...Zn(e,h,u))};a.addEventListener("change",l),A(["selection"],()=>{
b("selection").hidden=d.selection.length===0,v(t,F(d.selection.length,"sample")),l(),ft(b("selection"))})}function Jn(e){b("move").addEventListener("click",()=>k({lasso:!1})),b("lasso").addEventListener("click",()=>k({lasso:!0})),
b("reset").addEventListener("click",()=>e.forEach(Ut)),b("export").addEventListener("click",()=>$e(e)),b("undo").addEventListener(
"click",Ct),A(["past"],()=>b("undo").toggleAttribute("disabled",d.past.length===0)),A(["lasso"],()=>{b("move").ariaPressed=
String(!d.lasso),b("lasso").ariaPressed=String(d.lasso),document.body.classList.toggle("lassoing",d.lasso)}),Nt.addEventListener(
"change",()=>k({theme:$t()})),addEventListener("keydown",t=>{let{target:n}=t,o=n instanceof HTMLInputElement&&n.type!=="\
checkbox";t.key==="Escape"&&!(o&&n.value&&n.id!=="search")&&(P([]),k({focus:-1,isolated:new Set})),!o&&(t.key==="z"&&(t.
ctrlKey||t.metaKey)&&Ct(),t.key==="/"&&(t.preventDefault(),b("search").focus()))})}function Qn({neighbors:e,features:t,texts:n}){
v(b("hint"),e.length?"Click a point to see its true neighbors. ":"Click a point to inspect it. ",`Lasso a region to ${t.
length+n.length?"see what sets it apart, and ":""}name it or save it.`),A(["focus","selection"],()=>b("hint").hidden=d.focus>=
0||d.selection.length>0)}async function to(){let e=await oe(),{count:t,total:n,perRow:o,features:s}=e.manifest;d.variable=
e.labels[0]??null,d.classes=e.labels.find(l=>l.kind==="classes")??null,A(["variable"],()=>{let{variable:l}=d;l?.kind==="\
classes"&&e.labels.includes(l)&&k({classes:l})});let r=b("maps");r.style.setProperty("--per-row",String(o)),document.body.
classList.toggle("several",e.layouts.length>1);let a=e.layouts.map((l,i)=>new At(e,i,r));a.forEach(ke),a.forEach(Ee),Jn(
a),Be(e,a),_e(e),le(e,a),De(e),Qn(e),Te(e),Fe(e),Ie(e),we(e),v(b("subtitle"),t<n&&`${N(t)} of `,F(n,"sample"),s?` \xB7 ${F(
s.total,"feature")}`:""),document.body.ariaBusy="false"}to().catch(e=>{throw v(b("subtitle"),"This page is incomplete, o\
r the browser is older than 2024."),e});
