import './grid.css';
